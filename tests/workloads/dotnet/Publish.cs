using System;
using System.IO;
using System.Linq;
using Microsoft.NET.HostModel.AppHost;
using Microsoft.NET.HostModel.Bundle;

/// <summary>
/// Usage: Publish HOST DIRECTORY [SUBDIRECTORY]. Makes an executable for the directory's Driven.dll
/// from one of the SDK's hosts. With a subdirectory, bundles all into a single file there.
/// </summary>
static class Publish
{
    static void Main(string[] arguments)
    {
        string directory = arguments[1];

        HostWriter.CreateAppHost(arguments[0], Path.Join(directory, "Driven"), "Driven.dll");
        if (arguments.Length < 3)
            return;

        var files = Directory.GetFiles(directory)
                        .Select(path => new FileSpec(path, Path.GetFileName(path)));
        var bundler = new Bundler("Driven", Path.Join(directory, arguments[2]),
                                  targetFrameworkVersion: Environment.Version);

        bundler.GenerateBundle(files.ToArray());
    }
}
