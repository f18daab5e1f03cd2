# Takes "COMMAND COUNT" lines, and answers each with the runtime's own account as JSON.
require "json"

$stdout.sync = true
KEPT = []

def churn(thousands)
  (thousands * 1000).times { Object.new }
end

def keep(count)
  count.times { KEPT << Object.new }
end

# Gives each one's length.
def collect(count)
  Array.new(count) do
    start_ns = Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond)
    GC.start
    Process.clock_gettime(Process::CLOCK_MONOTONIC, :nanosecond) - start_ns
  end
end

# Disabling ends any lazy sweep, and nothing is collected until the next command.
def report(result)
  GC.disable
  puts JSON.generate(count: GC.count, version: RUBY_VERSION, result: result,
                     minor: GC.stat(:minor_gc_count), major: GC.stat(:major_gc_count))
end

report(nil)
$stdin.each_line do |line|
  command, argument = line.split
  exit! 0 if command == "exit"
  GC.enable
  report(send(command, Integer(argument)))
end
