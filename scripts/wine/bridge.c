// Stands in for bash and the other Unix programs of Git for Windows, which cannot fork under Wine. As `NAME.exe`, it
// runs Linux's NAME.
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
  snprintf(stem, sizeof stem, "/run/bridge/%d-%lu", _getpid(), GetTickCount());

  FILE *list = open_part("arguments", "wb"), *input = open_part("in", "wb"), *code = open_part("code", "w+b");
  wchar_t path[MAX_PATH], name[MAX_PATH];
  GetModuleFileNameW(NULL, path, MAX_PATH);
  _wsplitpath(path, NULL, NULL, name, NULL);
  arguments[0] = name;
  BOOL reads_input = !wcscmp(name, L"bash");
  for (int n = 0; n < count; n++) {
    static char text[3 * 32768];
    fwrite(text, 1, WideCharToMultiByte(CP_UTF8, 0, arguments[n], -1, text, sizeof text, NULL, NULL), list);
    if (!wcscmp(arguments[n], L"-c")) reads_input = FALSE;
  }
  // Only a bash with no command gets the input. A caller may leave it open, and reading it would then never end.
  if (reads_input) copy(stdin, input);
  fclose(list);
  fclose(input);

  char line[512];
  snprintf(line, sizeof line, "bash /wine/drive_c/unix/bridge.sh %s", stem);
  STARTUPINFOA startup = {sizeof startup};
  PROCESS_INFORMATION started;
  if (!CreateProcessA("Z:\\usr\\bin\\bash", line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &started)) return 127;

  int status;
  for (; fscanf(code, "%d", &status) != 1; rewind(code)) Sleep(3);
  copy(open_part("out", "rb"), stdout);
  copy(open_part("err", "rb"), stderr);
  return status;
}
