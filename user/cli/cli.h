/* The commands. Each takes the arguments after its own name, and returns the exit status. */
#ifndef GCTRACE_CLI_CLI_H
#define GCTRACE_CLI_CLI_H

#define EXIT_USAGE 2

int trace_command(int argc, char **argv);
int list_command(int argc, char **argv);
int info_command(int argc, char **argv);
int roots_command(int argc, char **argv);
int report_command(int argc, char **argv);
int serve_command(int argc, char **argv);
int ctl_command(int argc, char **argv);
int translate_command(int argc, char **argv);

/* For `gctrace --help`: a line for each command. Free with g_free(). */
char *command_overview(void);

#endif
