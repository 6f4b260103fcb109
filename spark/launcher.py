"""Makes one Spark task of each split. Windlass submits this file, and names a private socket as its argument.

The request comes through that socket as one line of JSON, and the answer goes back as another. What tasks are told
may hold secrets, so it travels only inside them and never in Spark's settings.
"""

import json
import os
import shutil
import socket
import subprocess
import sys
import threading

from pyspark import SparkContext

ENTRY = "dist/lib/engine/splits/spark/executor.js"

# The starts of the lines that lib/splits/spark/protocol.ts describes.
DONE = "windlass-done: "
FAILED = "windlass-failed: "


def run_split(command, order, split):
    """Runs on an executor. Node stops when its input closes, so the input stays open until it has ended."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    report = cause = None
    if shutil.which(command[0]) is None:
        raise RuntimeError(f"an executor has no {command[0]}; spark.windlass.node gives the path of Node there")
    if not os.path.exists(command[1]):
        raise RuntimeError(f"an executor has no {command[1]}; spark.windlass.home gives the package's folder there")
    with subprocess.Popen(command, bufsize=1, encoding="utf-8", errors="replace", **pipes) as node:
        try:
            node.stdin.write(f"{order} {split}\n")
        except BrokenPipeError:
            pass  # Its output says why.
        for line in node.stdout:
            if line.startswith((DONE, FAILED)):
                report = line
            elif line.strip():
                sys.stderr.write(line)
                if cause is None or "Error" in line:
                    cause = line.strip()
        node.wait()
        if report is None:
            raise RuntimeError(f"Node ended with status {node.returncode}: {cause or 'it printed nothing'}")
    if report.startswith(FAILED):
        raise RuntimeError(report)
    return report[len(DONE) :]


def end_with(channel):
    """Spark stops the application when this process ends."""
    try:
        channel.recv(1)
    finally:
        os._exit(1)


def collect(context, request):
    settings = context.getConf()
    node = settings.get("spark.windlass.node", request["node"])
    home = settings.get("spark.windlass.home", request["home"])
    command, order, splits = [node, os.path.join(home, ENTRY)], request["order"], request["splits"]
    return context.parallelize(splits, len(splits)).map(lambda split: run_split(command, order, split)).collect()


def main():
    channel = socket.socket(socket.AF_UNIX)
    channel.connect(sys.argv[1])
    request = json.loads(channel.makefile("rb").readline())
    threading.Thread(target=end_with, args=[channel], daemon=True).start()

    def answer(value):
        channel.sendall(json.dumps(value).encode() + b"\n")

    try:
        context = SparkContext()
        answer({"reports": collect(context, request)})
    except Exception as error:
        answer({"error": str(error)})
        sys.exit(1)
    context.stop()


if __name__ == "__main__":
    main()
