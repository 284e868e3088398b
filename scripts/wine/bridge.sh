# The Linux half of `bridge.c`. $1 is the start of the names of its files.
PATH=/usr/bin
mapfile -d '' words < "$1.arguments"
# The programs of Git for Windows take Windows paths, so these must too.
for n in "${!words[@]}"; do
  word=${words[n]}
  [[ $word == [CZ]:\\* ]] && word=${word//\\//}
  word=${word//Z:\///}
  words[n]=${word//C:\///wine/drive_c/}
done
"${words[@]}" < "$1.in" > "$1.out" 2> "$1.err"
echo $? >> "$1.code"
