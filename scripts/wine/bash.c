// A `bash.exe` for Wine, where the bash of Git for Windows cannot fork. It hands its arguments to Linux's bash.
// Wine starts a Linux program in the right folder and with the right variables, but cannot wait for it or give it a
// pipe. So the arguments, the three streams and the exit code all pass through files.
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

static char stem[64];

static FILE *open_part(const char *part, const char *mode) {
  char name[128];
  snprintf(name, sizeof name, "Z:%s.%s", stem, part);
  FILE *file = fopen(name, mode);
  if (!file) exit(127);
  return file;
}

static void copy(FILE *from, FILE *to) {
  _setmode(_fileno(from), _O_BINARY);
  _setmode(_fileno(to), _O_BINARY);
  char bytes[65536];
  for (size_t count; (count = fread(bytes, 1, sizeof bytes, from));) fwrite(bytes, 1, count, to);
  fflush(to);
}

int wmain(int count, wchar_t **arguments) {
  snprintf(stem, sizeof stem, "/run/bash/%d-%lu", _getpid(), GetTickCount());

  FILE *list = open_part("arguments", "wb"), *input = open_part("in", "wb"), *code = open_part("code", "w+b");
  BOOL has_command = FALSE;
  for (int n = 1; n < count; n++) {
    static char text[3 * 32768];
    fwrite(text, 1, WideCharToMultiByte(CP_UTF8, 0, arguments[n], -1, text, sizeof text, NULL, NULL), list);
    has_command |= !wcscmp(arguments[n], L"-c");
  }
  // Whoever passes a command may leave the input open, and reading it would then never end.
  if (!has_command) copy(stdin, input);
  fclose(list);
  fclose(input);

  char line[512];
  snprintf(line, sizeof line,
           "bash -c \"PATH=/usr/bin; mapfile -d '' all < $0.arguments; "
           "bash \\\"${all[@]}\\\" < $0.in > $0.out 2> $0.err; echo $? >> $0.code\" %s",
           stem);
  STARTUPINFOA startup = {sizeof startup};
  PROCESS_INFORMATION started;
  if (!CreateProcessA("Z:\\usr\\bin\\bash", line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &started)) return 127;

  int status;
  for (; fscanf(code, "%d", &status) != 1; rewind(code)) Sleep(3);
  copy(open_part("out", "rb"), stdout);
  copy(open_part("err", "rb"), stderr);
  return status;
}
