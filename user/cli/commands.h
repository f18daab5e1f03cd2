/* The commands. Each takes the arguments after its own name, and returns the exit status. */
#ifndef GCTRACE_CLI_COMMANDS_H
#define GCTRACE_CLI_COMMANDS_H

/* The command that has no name. Its --help shows `overview`, which lists the others. */
int trace_command(int argc, char **argv, const char *overview);
int top_command(int argc, char **argv);
int list_command(int argc, char **argv);
int info_command(int argc, char **argv);
int heap_command(int argc, char **argv);
int roots_command(int argc, char **argv);
int report_command(int argc, char **argv);
int serve_command(int argc, char **argv);
int ctl_command(int argc, char **argv);
int translate_command(int argc, char **argv);

#endif
