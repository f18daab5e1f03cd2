"""Debian's Tomcat with its example applications, on a loopback port of its own."""

import re
import tempfile
import time
from pathlib import Path

from .environment import missing
from .jdks import COLLECTOR_FLAGS, Jdk
from .lab import Lab
from .process import Words
from .serve import fetch

HOME = Path("/usr/share/tomcat10")
EXAMPLES = Path("/usr/share/tomcat10-examples/examples")
PAGES = (
    "servlets/servlet/HelloWorldExample",
    "servlets/servlet/RequestHeaderExample",
    "servlets/servlet/SessionExample",
    "jsp/jsp2/el/basic-arithmetic.jsp",
    "jsp/jsp2/tagfiles/products.jsp",
    "index.html",
)

SERVER_XML = f"""<Server port="-1"><Service name="test">
  <Connector address="127.0.0.1" port="0"/>
  <Engine name="test" defaultHost="localhost">
    <Host name="localhost"><Context path="" docBase="{EXAMPLES}"/></Host>
  </Engine>
</Service></Server>
"""
WEB_XML = """<web-app xmlns="https://jakarta.ee/xml/ns/jakartaee" version="6.0">
  <servlet>
    <servlet-name>default</servlet-name>
    <servlet-class>org.apache.catalina.servlets.DefaultServlet</servlet-class>
  </servlet>
  <servlet>
    <servlet-name>jsp</servlet-name>
    <servlet-class>org.apache.jasper.servlet.JspServlet</servlet-class>
  </servlet>
  <servlet-mapping><servlet-name>default</servlet-name><url-pattern>/</url-pattern></servlet-mapping>
  <servlet-mapping><servlet-name>jsp</servlet-name><url-pattern>*.jsp</url-pattern></servlet-mapping>
</web-app>
"""


class Tomcat:
    def __init__(self, lab: Lab, jdk: Jdk, collector: str, flags: Words = ()) -> None:
        if not EXAMPLES.exists():
            missing("tomcat10-examples")
        base = Path(tempfile.mkdtemp(dir=lab.directory))
        (base / "conf").mkdir()
        (base / "conf/server.xml").write_text(SERVER_XML)
        (base / "conf/web.xml").write_text(WEB_XML)
        self.process = lab.start(
            jdk.tool("java"),
            *("-XX:+PerfDisableSharedMem", *COLLECTOR_FLAGS[collector]),
            *flags,
            *(f"-Dcatalina.base={base}", "-cp", f"{HOME}/lib/*:{HOME}/bin/*"),
            "org.apache.catalina.startup.Bootstrap",
        )
        self.pid = self.process.popen.pid
        started = r'Starting ProtocolHandler \["http-nio-127.0.0.1-auto-1-(\d+)'
        found = self.process.wait_for(lambda: re.search(started, self.process.stderr), started)
        self.port = found[1]

    def browse(self, seconds: float) -> None:
        """One client, which asks for the next page as soon as it has the last."""
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            for page in PAGES:
                fetch(f"http://127.0.0.1:{self.port}/{page}")
