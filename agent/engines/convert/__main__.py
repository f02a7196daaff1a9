import sys
from pathlib import Path

from agent.engines.convert import to_ctranslate2, to_gguf

if __name__ == "__main__":
    target, source, folder = sys.argv[1:]
    {"ctranslate2": to_ctranslate2, "gguf": to_gguf}[target].convert(Path(source), Path(folder))
