//! Why a call needs review.

messages! {
    writes() "writes" "写入";
    writes_unknown() "writes a path that the text does not tell" "写入无法从文本确定的路径";
    reads_outside() "may read outside the workspace" "可能读取工作区之外的内容";
    reads_secret() "may read a secret" "可能读取机密";
    network() "uses the network" "使用网络";
    changes() "changes state" "改变状态";
    opaque() "is not known to be read-only" "无法确认是只读的";
    invisible() "runs code that cannot be seen" "运行看不见的代码";
}
