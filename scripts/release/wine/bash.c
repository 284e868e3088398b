// `bash -c COMMAND` for a Windows program under Wine, where Git's own bash cannot fork.
// Wine starts a Unix program, but gives no way to wait for it. So it answers in files.
#include <process.h>
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>
#include <fcntl.h>
#include <io.h>

int main(int count, char **arguments) {
  if (count != 3) return 2;
  char stem[64], file[128], line[512];
  snprintf(stem, sizeof stem, "/tmp/wine-bash-%d-%lu", _getpid(), GetTickCount());

  snprintf(file, sizeof file, "Z:%s.sh", stem);
  FILE *script = fopen(file, "wb");
  fputs(arguments[2], script);
  fclose(script);

  snprintf(line, sizeof line,
           "bash -c \"PATH=/usr/bin:/bin; s=%s; bash $s.sh > $s.out 2>&1; echo $? > $s.new; rm $s.sh; mv $s.new $s.code\"",
           stem);
  STARTUPINFOA startup = {sizeof startup};
  PROCESS_INFORMATION started;
  if (!CreateProcessA("Z:\\bin\\bash", line, NULL, NULL, FALSE, 0, NULL, NULL, &startup, &started)) return 127;

  snprintf(file, sizeof file, "Z:%s.code", stem);
  FILE *ended;
  while (!(ended = fopen(file, "rb"))) Sleep(2);
  int code = 127;
  fscanf(ended, "%d", &code);
  fclose(ended);
  remove(file);

  snprintf(file, sizeof file, "Z:%s.out", stem);
  FILE *output = fopen(file, "rb");
  _setmode(_fileno(stdout), _O_BINARY);
  for (int byte; (byte = fgetc(output)) != EOF;) putchar(byte);
  fclose(output);
  remove(file);
  return code;
}
