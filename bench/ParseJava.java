import com.sun.source.util.JavacTask;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

/** For each file named on standard input, says whether javac's parser accepts it. */
public class ParseJava {
  public static void main(String[] arguments) throws Exception {
    var compiler = ToolProvider.getSystemJavaCompiler();
    var files = compiler.getStandardFileManager(null, null, null);
    for (var name : new BufferedReader(new InputStreamReader(System.in)).lines().toList()) {
      var found = new DiagnosticCollector<JavaFileObject>();
      ((JavacTask) compiler.getTask(null, files, found, null, null, files.getJavaFileObjects(name))).parse();
      var fails = found.getDiagnostics().stream().anyMatch(one -> one.getKind() == Diagnostic.Kind.ERROR);
      System.out.println(fails ? "False" : "True");
    }
  }
}
