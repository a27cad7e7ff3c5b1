name: write, then read
tools:
  - {name: write_file, arguments: {path: note.txt, content: "one\ntwo\n"}}
  - {name: read_text_file, arguments: {path: note.txt}, assertions: [{type: equals, path: $.content, expected: "one\ntwo\n"}]}
  - {name: read_media_file, arguments: {path: dot.png}}
  - {name: get_file_info, arguments: {path: note.txt}}
  - {name: directory_tree, arguments: {path: .}}
  - {name: read_text_file, arguments: {path: missing.txt}, assertions: [{type: error}, {type: contains-text, expected: ENOENT}]}
