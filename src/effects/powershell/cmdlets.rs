//! The table of cmdlets.

/// What a cmdlet does with its `Path`, and what it yields.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(in crate::effects) enum Does {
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
    /// Its name, then its aliases, in lower case.
    pub names: &'static str,
    pub does: Does,
    /// The parameters that are known: `name=` takes a value, and `name#` does so by position too, in this order.
    pub parameters: &'static str,
    /// A command that uses it, after `skip: ` or `review: `, with the paths that it writes after ` => `.
    #[cfg_attr(not(test), expect(dead_code, reason = "the tests run it"))]
    pub examples: [&'static str; 2],
}

/// Accepted by every cmdlet.
pub(super) const COMMON: &str = "erroraction= ea= warningaction= wa= verbose";

const fn row(
    names: &'static str,
    does: Does,
    parameters: &'static str,
    examples: [&'static str; 2],
) -> Cmdlet {
    Cmdlet { names, does, parameters, examples }
}

#[rustfmt::skip]
pub(in crate::effects) const CMDLETS: &[Cmdlet] = &[
    row("get-content gc cat type", Does::Read, "path# literalpath= totalcount= head= first= tail= last= raw encoding= delimiter= readcount= asbytestream force",
        ["skip: gc a.txt -Tot 2", r"review: Get-Content C:\Windows\win.ini"]),
    row("import-csv ipcsv", Does::Read, "path# delimiter# literalpath= header= encoding=", ["skip: Import-Csv a.txt", "review: ipcsv ../a.csv"]),
    row("test-path", Does::Read, "path# literalpath= pathtype= type= isvalid filter= include= exclude=", ["skip: Test-Path src", "review: Test-Path HKLM:/Software"]),
    row("get-filehash", Does::Read, "path# algorithm# literalpath=", ["skip: Get-FileHash a.txt", "review: Get-FileHash ~/a"]),
    row("format-hex fhx", Does::Search, "path# literalpath= count= offset=", ["skip: Format-Hex a.txt", "review: fhx /etc/hosts"]),
    row("select-string sls", Does::Search, "pattern# path# literalpath= simplematch casesensitive quiet list notmatch allmatches context= encoding= include= exclude= raw noemphasis inputobject=",
        ["skip: gci src -Recurse | sls -Pattern a -Context 1,2", "review: sls root /etc/passwd"]),
    row("get-item gi resolve-path rvpa convert-path cvpa get-itemproperty gp", Does::Item, "path# literalpath= force relative name=", [r"skip: $p = Resolve-Path .\src; gci $p", "review: gi Env:PATH"]),
    row("get-childitem gci ls dir", Does::List, "path# filter# literalpath= include= exclude= recurse r depth= force name file directory hidden attributes=",
        ["skip: gci -r -Filter *.ts | ? { $_.Length -gt 1kb } | select -First 5", "review: gci env:"]),
    row("where-object where ?", Does::Filter, "filterscript# value# property= eq ne gt ge lt le like notlike match notmatch contains notcontains in notin not ceq cne clike cmatch",
        ["skip: gci | ? Name -like '*.txt' | gc", "review: gci | ? { Remove-Item a.txt } => a.txt"]),
    row("sort-object sort get-unique gu", Does::Filter, "property# descending unique casesensitive top= bottom= stable", ["skip: gci | Sort-Object Length -Desc", "review: gc a.txt | sort | gc"]),
    row("select-object select", Does::Select, "property# first= last= skip= skiplast= index= unique expandproperty= excludeproperty=",
        ["skip: gci | select -ExpandProperty FullName | select -First 1", "review: gci | select @{n='Path';e={'/etc/hosts'}} | gc"]),
    row("foreach-object foreach %", Does::ForEach, "process# begin= end= membername=", ["skip: gci *.txt | % { gc $_.FullName }", "review: gci | % Delete"]),
    row("write-output echo write", Does::Echo, "inputobject# noenumerate", ["skip: echo a.txt | % { gc $_ }", "review: echo a > b.txt => b.txt"]),
    row("write-host write-warning write-error write-verbose out-host oh out-null out-string", Does::Pure, "object# nonewline foregroundcolor= backgroundcolor= separator= message= width= stream inputobject=",
        ["skip: Write-Host 'a' -ForegroundColor Red", "review: Write-Host \"$(ri a.txt)\" => a.txt"]),
    row("format-table ft format-list fl format-wide fw", Does::Pure, "property# autosize wrap hidetableheaders groupby= column= force", ["skip: gci | ft Name, Length -Auto", "review: gci | ft -OutVariable x"]),
    row("measure-object measure group-object group get-member gm", Does::Pure, "property# line word character sum average minimum maximum noelement membertype=",
        ["skip: (gc a.txt | measure -Line).Lines", "review: gci | group { ri a.txt } => a.txt"]),
    row("compare-object compare diff", Does::Pure, "referenceobject# differenceobject# includeequal excludedifferent property= syncwindow= casesensitive",
        ["skip: Compare-Object (gc a.txt) (gc b.txt)", "review: compare (gc a.txt) (gc /etc/hosts)"]),
    row("convertfrom-json convertto-json convertfrom-csv convertto-csv join-string", Does::Pure, "inputobject# depth= compress ashashtable notypeinformation delimiter= header= separator=",
        ["skip: (gc data.json -Raw | ConvertFrom-Json).name", "review: gc data.json | ConvertFrom-Json | gc"]),
    row("get-date start-sleep sleep", Does::Pure, "seconds# s= milliseconds= format= uformat= date=", ["skip: Get-Date -Format o", "review: Set-Date 2030-01-01"]),
    row("get-command gcm get-process gps ps", Does::Pure, "name# id= all commandtype=", ["skip: Get-Command git -ea 0", "review: (Get-Process pwsh).Kill()"]),
    row("split-path", Does::Pure, "path# parent leaf leafbase extension", ["skip: Split-Path src/x.ts -Leaf", "review: gci (Split-Path $PWD)"]),
    row("join-path", Does::JoinPath, "path# childpath#", ["skip: gc (Join-Path $PWD a.txt)", "review: gc (Join-Path .. a.txt)"]),
    row("get-location gl pwd", Does::Location, "", ["skip: gci (Get-Location).Path", "review: Get-Location -PSDrive D"]),
    row("set-location sl cd chdir push-location pushd", Does::ChangeDir, "path# literalpath=", ["skip: cd src; dir", "review: cd src; ri x.ts => src/x.ts"]),
    row("pop-location popd", Does::PopDir, "", ["skip: pushd src; dir; popd; gc a.txt", "review: popd; dir"]),
    row("set-content sc add-content ac clear-content clc", Does::Write, "path# value# literalpath= encoding= nonewline force passthru",
        ["review: Set-Content -Val x -Pa a.txt => a.txt", r"review: 'x' | ac src\x.ts => src/x.ts"]),
    row("out-file tee-object tee export-csv epcsv export-clixml", Does::Write, "path# encoding# filepath= literalpath= append force noclobber nonewline width= inputobject= notypeinformation delimiter=",
        ["review: gci | Out-File -FilePath o.txt -Enc utf8 => o.txt", "review: gci | tee o.txt => o.txt"]),
    row("new-item ni mkdir md", Does::New, "path# name= itemtype= type= value= target= force", ["review: ni -ItemType Directory -Path src -Name d => src/d", "review: mkdir d | Out-Null => d"]),
    row("remove-item ri rm del erase rd rmdir", Does::Remove, "path# literalpath= recurse r force include= exclude= filter= confirm",
        ["review: rm a.txt, b.txt -Force => a.txt b.txt", "review: gci *.tmp | ri => *.tmp"]),
    row("copy-item cpi cp copy", Does::Copy, "path# destination# literalpath= recurse r force container passthru include= exclude= filter=",
        ["review: cp a.txt src => src/a.txt", "review: Copy-Item -Dest c.txt -Path a.txt => c.txt"]),
    row("move-item mi mv move", Does::Move, "path# destination# literalpath= force passthru", ["review: mv a.txt c.txt => a.txt c.txt", "review: gi a.txt | mi -Destination src => a.txt src/a.txt"]),
    row("rename-item rni ren", Does::Rename, "path# newname# literalpath= force passthru", ["review: ren src/x.ts y.ts => src/x.ts src/y.ts", "review: rni a.txt -NewName $n => a.txt"]),
    row("compress-archive", Does::Pack, "path# destinationpath# literalpath= force update", ["review: Compress-Archive src o.zip => o.zip", "review: Compress-Archive -Path src -Dest o.zip => o.zip"]),
    row("expand-archive", Does::Unpack, "path# destinationpath# literalpath= force", ["review: Expand-Archive o.zip out => out", "review: Expand-Archive o.zip => ."]),
    row("invoke-webrequest iwr invoke-restmethod irm", Does::Download, "uri# outfile= method= body= headers= infile= usebasicparsing",
        ["review: irm https://example.com", "review: iwr https://example.com -OutFile o.html => o.html"]),
    row("invoke-expression iex", Does::Evaluate, "command#", ["review: gc s.ps1 | iex", "review: iex 'ri a.txt' => a.txt"]),
];
