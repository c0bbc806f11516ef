from dev.reference import ROOT, written_files

for name, text in written_files().items():
    (ROOT / name).write_text(text, encoding="utf-8", newline="\n")
