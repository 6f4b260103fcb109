import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileNotFoundException;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.UnknownHostException;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FilterFileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.ipc.RemoteException;

/**
 * Serves the requests of drivers/hadoop/relay/relay.ts from standard input, one at a time, so that one JVM does the work
 * of many commands. It is a file system only because that is the kind of class that `hadoop fs` loads, and `fs` is the
 * one command that every launcher has.
 *
 * <p>A request is an operation's letter, a path, and further bytes, each after its length. A reply is the mark, a letter
 * for the outcome, the length of the result, the result, and the mark again.
 *
 * <p>It must stay one class, with no inner ones. CONTRIBUTING.md has the command that compiles it.
 */
public final class WindlassRelay extends FilterFileSystem {
  private final Map<String, InputStream> readers = new HashMap<>();
  private final Map<String, OutputStream> writers = new HashMap<>();
  private final byte[] buffer = new byte[1 << 20];

  @Override
  public void initialize(URI name, Configuration settings) throws IOException {
    byte[] mark = settings.get("windlass.mark").getBytes(StandardCharsets.UTF_8);
    DataInputStream in = new DataInputStream(System.in);
    DataOutputStream out =
        new DataOutputStream(new BufferedOutputStream(new FileOutputStream(FileDescriptor.out)));
    System.setOut(System.err);
    ByteArrayOutputStream result = new ByteArrayOutputStream();
    // The first reply says that the relay has started.
    for (char outcome = 'Y'; ; ) {
      out.write(mark);
      out.writeByte(outcome);
      out.writeInt(result.size());
      result.writeTo(out);
      out.write(mark);
      out.flush();

      int operation = in.read();
      if (operation < 0) System.exit(0);
      String subject = new String(readBytes(in), StandardCharsets.UTF_8);
      byte[] data = readBytes(in);
      result.reset();
      try {
        serve(FileSystem.get(settings), operation, subject, data, result);
        outcome = 'Y';
      } catch (IOException | RuntimeException failure) {
        outcome = outcomeOf(failure);
        result.reset();
        String message = failure.getMessage() == null ? failure.toString() : failure.getMessage();
        result.write(message.getBytes(StandardCharsets.UTF_8));
      }
    }
  }

  /** The subject is a path, or the name of a stream that the caller has chosen. */
  private void serve(FileSystem files, int operation, String subject, byte[] data, OutputStream result)
      throws IOException {
    String text = operation == 'W' ? null : new String(data, StandardCharsets.UTF_8);
    switch (operation) {
      case 'S':
        describe(files.getFileStatus(pathOf(subject)), result);
        break;
      case 'L':
        if (!files.getFileStatus(pathOf(subject)).isDirectory()) break;
        for (FileStatus entry : files.listStatus(pathOf(subject))) {
          if (entry.getPath().getName().startsWith(text)) describe(entry, result);
        }
        break;
      case 'O':
        readers.put(subject, files.open(pathOf(text)));
        break;
      case 'R':
        result.write(buffer, 0, fill(readers.get(subject)));
        break;
      case 'C':
        writers.put(subject, files.create(pathOf(text), false));
        break;
      case 'W':
        writers.get(subject).write(data);
        break;
      case 'X':
        if (readers.containsKey(subject)) readers.remove(subject).close();
        if (writers.containsKey(subject)) writers.remove(subject).close();
        break;
      case 'P':
        files.setPermission(pathOf(subject), new FsPermission(Short.parseShort(text)));
        break;
      case 'M':
        move(files, pathOf(subject), pathOf(text));
        break;
      case 'D':
        files.delete(pathOf(subject), true);
        break;
      default:
        throw new IllegalArgumentException("unknown operation " + operation);
    }
  }

  /** Both steps are one request, so they finish even if the caller is killed. */
  private static void move(FileSystem files, Path from, Path to) throws IOException {
    if (files.isDirectory(to)) throw new IOException("it is a folder");
    if (files.rename(from, to)) return;
    if (!files.exists(from)) throw new IOException("its temporary file has gone");
    files.delete(to, false);
    if (!files.rename(from, to)) throw new IOException("Hadoop refused to rename it");
  }

  private int fill(InputStream from) throws IOException {
    int length = 0;
    for (int more; length < buffer.length && (more = from.read(buffer, length, buffer.length - length)) >= 0; ) {
      length += more;
    }
    return length;
  }

  private static void describe(FileStatus status, OutputStream result) throws IOException {
    String name = status.getPath().getName();
    String line = String.join(
        "/",
        status.isDirectory() ? "d" : "-",
        Long.toString(status.getLen()),
        Long.toString(status.getModificationTime()),
        Short.toString(status.getPermission().toShort()),
        name + '\0');
    result.write(line.getBytes(StandardCharsets.UTF_8));
  }

  /** N for a missing path, L for a lost connection, B for a NameNode that is not ready, and otherwise F. */
  private static char outcomeOf(Throwable failure) {
    if (failure instanceof FileNotFoundException) return 'N';
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SocketException
          || cause instanceof SocketTimeoutException
          || cause instanceof UnknownHostException
          || cause instanceof EOFException) return 'L';
      // HDFS's own classes may be missing from the class path.
      String kind =
          cause instanceof RemoteException ? ((RemoteException) cause).getClassName() : cause.getClass().getName();
      if (kind.matches(".*\\.(BlockMissing|ConnectTimeout)Exception")) return 'L';
      if (kind.matches(".*\\.(SafeMode|Standby|Retriable)Exception")) return 'B';
    }
    return 'F';
  }

  /** No character of the text has a meaning of its own, as it would in a URI or a glob. */
  private static Path pathOf(String text) {
    return new Path(null, null, text);
  }

  private static byte[] readBytes(DataInputStream in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }
}
