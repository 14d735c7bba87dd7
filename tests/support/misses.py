"""A yardstick's known misses: a text file with one name to a line. `#` starts a comment."""


def read_misses(path):
    names = (line.partition("#")[0].strip() for line in path.read_text().splitlines())
    return {name for name in names if name}


def rewrite_misses(path, judged, missed):
    """Lists the names in `missed`, drops the rest of `judged`, and keeps what this run did not judge."""
    heading = [line for line in path.read_text().splitlines() if line.startswith("#")]
    names = sorted((read_misses(path) - set(judged)) | set(missed))
    path.write_text("".join(f"{line}\n" for line in heading + names))
