//! The table of cmdlets.

/// What a cmdlet does with its `Path`, and what it yields.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::effects) enum CmdletKind {
    /// Computes or prints, and has no path.
    Pure,
    /// Passes on some of its input objects.
    Filter,
    Select,
    ForEach,
    /// Yields its arguments.
    Echo,
    JoinPath,
    Location,
    /// Reads the paths, or those that are piped in, and yields text.
    Read,
    /// Like `Read`, but what is piped in is data.
    Search,
    /// Like `Read`, but it sees no content.
    Look,
    /// Yields the paths themselves.
    Item,
    /// Yields what lies under the paths.
    List,
    ChangeDir,
    PopDir,
    Write,
    New,
    Remove,
    Copy,
    Move,
    Rename,
    Pack,
    Unpack,
    Download,
    Evaluate,
}

pub(in crate::effects) struct Cmdlet {
    /// The full name of each cmdlet that works so, then its aliases, in lower case.
    pub names: &'static [&'static str],
    pub does: CmdletKind,
    /// The parameters that are known: `name=` takes a value, and `name#` does so by position too,
    /// in this order.
    pub parameters: &'static [&'static str],
    /// A command that uses it, after `skip: ` or `review: `, with the paths that it writes after `
    /// => `.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run it"))]
    pub examples: [&'static str; 2],
}

impl Cmdlet {
    /// The full name of the cmdlet that `typed` stands for, then its aliases.
    pub(super) fn aliases_of(&self, typed: &str) -> &'static [&'static str] {
        let mut groups = self.names.chunk_by(|_, next| !next.contains('-'));
        groups.find(|group| group.contains(&typed)).unwrap_or_default()
    }
}

/// The aliases for which a rule covers the cmdlet too. Others, such as `sc` and `rmdir`, are also
/// the names of programs that do something else, or less.
pub(super) const ALIKE: &[&str] = &["cat", "cp", "del", "ls", "mv", "rm", "tee"];

/// The aliases that PowerShell has only on Windows.
pub(in crate::effects) const UNIX_NAMES: &[&str] =
    &["cat", "cp", "diff", "ls", "mkdir", "mv", "rm", "rmdir", "sort", "tee"];

/// Accepted by every cmdlet.
pub(super) const COMMON: &[&str] = &["erroraction=", "ea=", "warningaction=", "wa=", "verbose"];

#[rustfmt::skip]
pub(in crate::effects) const CMDLETS: &[Cmdlet] = &[
    Cmdlet {
        names: &["get-content", "gc", "cat", "type"],
        does: CmdletKind::Read,
        parameters: &[
            "path#", "literalpath=", "totalcount=", "head=", "first=", "tail=", "last=", "raw",
            "encoding=", "delimiter=", "readcount=", "asbytestream", "force",
        ],
        examples: ["skip: gc a.txt -Tot 2", r"review: Get-Content C:\Windows\win.ini"],
    },
    Cmdlet {
        names: &["import-csv", "ipcsv"],
        does: CmdletKind::Read,
        parameters: &["path#", "delimiter#", "literalpath=", "header=", "encoding="],
        examples: ["skip: Import-Csv a.txt", "review: ipcsv ../a.csv"],
    },
    Cmdlet {
        names: &["test-path"],
        does: CmdletKind::Look,
        parameters: &[
            "path#", "literalpath=", "pathtype=", "type=", "isvalid", "filter=", "include=",
            "exclude=",
        ],
        examples: ["skip: Test-Path src", "review: Test-Path HKLM:/Software"],
    },
    Cmdlet {
        names: &["get-filehash"],
        does: CmdletKind::Read,
        parameters: &["path#", "algorithm#", "literalpath="],
        examples: ["skip: Get-FileHash a.txt", "review: Get-FileHash ~/a"],
    },
    Cmdlet {
        names: &["format-hex", "fhx"],
        does: CmdletKind::Search,
        parameters: &["path#", "literalpath=", "count=", "offset="],
        examples: ["skip: Format-Hex a.txt", "review: fhx /etc/hosts"],
    },
    Cmdlet {
        names: &["select-string", "sls"],
        does: CmdletKind::Search,
        parameters: &[
            "pattern#", "path#", "literalpath=", "simplematch", "casesensitive", "quiet", "list",
            "notmatch", "allmatches", "context=", "encoding=", "include=", "exclude=", "raw",
            "noemphasis", "inputobject=",
        ],
        examples: [
            "skip: gci src -Recurse | sls -Pattern a -Context 1,2", "review: sls root /etc/passwd",
        ],
    },
    Cmdlet {
        names: &[
            "get-item", "gi", "resolve-path", "rvpa", "convert-path", "cvpa", "get-itemproperty",
            "gp",
        ],
        does: CmdletKind::Item,
        parameters: &["path#", "literalpath=", "force", "relative", "name="],
        examples: [r"skip: $p = Resolve-Path .\src; gci $p", "review: gi Env:PATH"],
    },
    Cmdlet {
        names: &["get-childitem", "gci", "ls", "dir"],
        does: CmdletKind::List,
        parameters: &[
            "path#", "filter#", "literalpath=", "include=", "exclude=", "recurse", "depth=",
            "force", "name", "file", "directory", "hidden", "attributes=",
        ],
        examples: [
            "skip: gci -r -Filter *.ts | ? { $_.Length -gt 1kb } | select -First 5",
            "review: gci env:",
        ],
    },
    Cmdlet {
        names: &["where-object", "where", "?"],
        does: CmdletKind::Filter,
        parameters: &[
            "filterscript#", "value#", "property=", "eq", "ne", "gt", "ge", "lt", "le", "like",
            "notlike", "match", "notmatch", "contains", "notcontains", "in", "notin", "not", "ceq",
            "cne", "clike", "cmatch",
        ],
        examples: [
            "skip: gci | ? Name -like '*.txt' | gc",
            "review: gci | ? { Remove-Item a.txt } => a.txt",
        ],
    },
    Cmdlet {
        names: &["sort-object", "sort", "get-unique", "gu"],
        does: CmdletKind::Filter,
        parameters: &[
            "property#", "descending", "unique", "casesensitive", "top=", "bottom=", "stable",
        ],
        examples: ["skip: gci | Sort-Object Length -Desc", "review: gc a.txt | sort | gc"],
    },
    Cmdlet {
        names: &["select-object", "select"],
        does: CmdletKind::Select,
        parameters: &[
            "property#", "first=", "last=", "skip=", "skiplast=", "index=", "unique",
            "expandproperty=", "excludeproperty=",
        ],
        examples: [
            "skip: gci | select -ExpandProperty FullName | select -First 1",
            "review: gci | select @{n='Path';e={'/etc/hosts'}} | gc",
        ],
    },
    Cmdlet {
        names: &["foreach-object", "foreach", "%"],
        does: CmdletKind::ForEach,
        parameters: &["process#", "begin=", "end=", "membername="],
        examples: ["skip: gci *.txt | % { gc $_.FullName }", "review: gci | % Delete => *"],
    },
    Cmdlet {
        names: &["write-output", "echo", "write"],
        does: CmdletKind::Echo,
        parameters: &["inputobject#", "noenumerate"],
        examples: ["skip: echo a.txt | % { gc $_ }", "review: echo a > b.txt => b.txt"],
    },
    Cmdlet {
        names: &[
            "write-host", "write-warning", "write-error", "write-verbose", "out-host", "oh",
            "out-null", "out-string",
        ],
        does: CmdletKind::Pure,
        parameters: &[
            "object#", "nonewline", "foregroundcolor=", "backgroundcolor=", "separator=",
            "message=", "width=", "stream", "inputobject=",
        ],
        examples: [
            "skip: Write-Host 'a' -ForegroundColor Red",
            "review: Write-Host \"$(ri a.txt)\" => a.txt",
        ],
    },
    Cmdlet {
        names: &["format-table", "ft", "format-list", "fl", "format-wide", "fw"],
        does: CmdletKind::Pure,
        parameters: &[
            "property#", "autosize", "wrap", "hidetableheaders", "groupby=", "column=", "force",
        ],
        examples: ["skip: gci | ft Name, Length -Auto", "review: gci | ft -OutVariable x"],
    },
    Cmdlet {
        names: &["measure-object", "measure", "group-object", "group", "get-member", "gm"],
        does: CmdletKind::Pure,
        parameters: &[
            "property#", "line", "word", "character", "sum", "average", "minimum", "maximum",
            "noelement", "membertype=",
        ],
        examples: [
            "skip: (gc a.txt | measure -Line).Lines", "review: gci | group { ri a.txt } => a.txt",
        ],
    },
    Cmdlet {
        names: &["compare-object", "compare", "diff"],
        does: CmdletKind::Pure,
        parameters: &[
            "referenceobject#", "differenceobject#", "includeequal", "excludedifferent",
            "property=", "syncwindow=", "casesensitive",
        ],
        examples: [
            "skip: Compare-Object (gc a.txt) (gc b.txt)",
            "review: compare (gc a.txt) (gc /etc/hosts)",
        ],
    },
    Cmdlet {
        names: &[
            "convertfrom-json", "convertto-json", "convertfrom-csv", "convertto-csv", "join-string",
        ],
        does: CmdletKind::Pure,
        parameters: &[
            "inputobject#", "depth=", "compress", "ashashtable", "notypeinformation", "delimiter=",
            "header=", "separator=",
        ],
        examples: [
            "skip: (gc data.json -Raw | ConvertFrom-Json).name",
            "review: gc data.json | ConvertFrom-Json | gc",
        ],
    },
    Cmdlet {
        names: &["get-date", "start-sleep", "sleep"],
        does: CmdletKind::Pure,
        parameters: &["seconds#", "s=", "milliseconds=", "format=", "uformat=", "date="],
        examples: ["skip: Get-Date -Format o", "review: Set-Date 2030-01-01"],
    },
    Cmdlet {
        names: &["get-command", "gcm", "get-process", "gps", "ps"],
        does: CmdletKind::Pure,
        parameters: &["name#", "id=", "all", "commandtype="],
        examples: ["skip: Get-Command git -ea 0", "review: (Get-Process pwsh).Kill()"],
    },
    Cmdlet {
        names: &["split-path"],
        does: CmdletKind::Pure,
        parameters: &["path#", "parent", "leaf", "leafbase", "extension"],
        examples: ["skip: Split-Path src/x.ts -Leaf", "review: gci (Split-Path $PWD)"],
    },
    Cmdlet {
        names: &["join-path"],
        does: CmdletKind::JoinPath,
        parameters: &["path#", "childpath#"],
        examples: ["skip: gc (Join-Path $PWD a.txt)", "review: gc (Join-Path .. a.txt)"],
    },
    Cmdlet {
        names: &["get-location", "gl", "pwd"],
        does: CmdletKind::Location,
        parameters: &[],
        examples: ["skip: gci (Get-Location).Path", "review: Get-Location -PSDrive D"],
    },
    Cmdlet {
        names: &["set-location", "sl", "cd", "chdir", "push-location", "pushd"],
        does: CmdletKind::ChangeDir,
        parameters: &["path#", "literalpath="],
        examples: ["skip: cd src; dir", "review: cd src; ri x.ts => src/x.ts"],
    },
    Cmdlet {
        names: &["pop-location", "popd"],
        does: CmdletKind::PopDir,
        parameters: &[],
        examples: ["skip: pushd src; dir; popd; gc a.txt", "review: popd; dir"],
    },
    Cmdlet {
        names: &["set-content", "sc", "add-content", "ac", "clear-content", "clc"],
        does: CmdletKind::Write,
        parameters: &[
            "path#", "value#", "literalpath=", "encoding=", "nonewline", "force", "passthru",
        ],
        examples: [
            "review: Set-Content -Val x -Pa a.txt => a.txt",
            r"review: 'x' | ac src\x.ts => src/x.ts",
        ],
    },
    Cmdlet {
        names: &["out-file", "tee-object", "tee", "export-csv", "epcsv", "export-clixml"],
        does: CmdletKind::Write,
        parameters: &[
            "path#", "encoding#", "filepath=", "literalpath=", "append", "force", "noclobber",
            "nonewline", "width=", "inputobject=", "notypeinformation", "delimiter=",
        ],
        examples: [
            "review: gci | Out-File -FilePath o.txt -Enc utf8 => o.txt",
            "review: gci | tee o.txt => o.txt",
        ],
    },
    Cmdlet {
        names: &["new-item", "ni", "mkdir", "md"],
        does: CmdletKind::New,
        parameters: &["path#", "name=", "itemtype=", "type=", "value=", "target=", "force"],
        examples: [
            "review: ni -ItemType Directory -Path src -Name d => src/d",
            "review: mkdir d | Out-Null => d",
        ],
    },
    Cmdlet {
        names: &["remove-item", "ri", "rm", "del", "erase", "rd", "rmdir"],
        does: CmdletKind::Remove,
        parameters: &[
            "path#", "literalpath=", "recurse", "force", "include=", "exclude=", "filter=",
            "confirm",
        ],
        examples: [
            "review: rm a.txt, b.txt -Force => a.txt b.txt", "review: gci *.tmp | ri => *.tmp",
        ],
    },
    Cmdlet {
        names: &["copy-item", "cpi", "cp", "copy"],
        does: CmdletKind::Copy,
        parameters: &[
            "path#", "destination#", "literalpath=", "recurse", "force", "container",
            "passthru", "include=", "exclude=", "filter=",
        ],
        examples: [
            "review: cp a.txt src => src/a.txt",
            "review: Copy-Item -Dest c.txt -Path a.txt => c.txt",
        ],
    },
    Cmdlet {
        names: &["move-item", "mi", "mv", "move"],
        does: CmdletKind::Move,
        parameters: &[
            "path#", "destination#", "literalpath=", "force", "passthru", "include=", "exclude=",
            "filter=",
        ],
        examples: [
            "review: mv a.txt c.txt => a.txt c.txt",
            "review: gi a.txt | mi -Destination src => a.txt src/a.txt",
        ],
    },
    Cmdlet {
        names: &["rename-item", "rni", "ren"],
        does: CmdletKind::Rename,
        parameters: &["path#", "newname#", "literalpath=", "force", "passthru"],
        examples: [
            "review: ren src/x.ts y.ts => src/x.ts src/y.ts",
            "review: rni a.txt -NewName $n => a.txt",
        ],
    },
    Cmdlet {
        names: &["compress-archive"],
        does: CmdletKind::Pack,
        parameters: &["path#", "destinationpath#", "literalpath=", "force", "update"],
        examples: [
            "review: Compress-Archive src o.zip => o.zip",
            "review: Compress-Archive -Path src -Dest o.zip => o.zip",
        ],
    },
    Cmdlet {
        names: &["expand-archive"],
        does: CmdletKind::Unpack,
        parameters: &["path#", "destinationpath#", "literalpath=", "force"],
        examples: ["review: Expand-Archive o.zip out => out", "review: Expand-Archive o.zip => o"],
    },
    Cmdlet {
        names: &["invoke-webrequest", "iwr", "invoke-restmethod", "irm"],
        does: CmdletKind::Download,
        parameters: &[
            "uri#", "outfile=", "method=", "body=", "headers=", "infile=", "usebasicparsing",
        ],
        examples: [
            "review: irm https://example.com",
            "review: iwr https://example.com -OutFile o.html => o.html",
        ],
    },
    Cmdlet {
        names: &["invoke-expression", "iex"],
        does: CmdletKind::Evaluate,
        parameters: &["command#"],
        examples: ["review: gc s.ps1 | iex", "review: iex 'ri a.txt' => a.txt"],
    },
];
