name: books
tools:
  - {name: get_book, arguments: {book_id: 9007199254740993}, assertions: [{type: equals, expected: {id: 9007199254740993, title: Ångström}}]}
  - {name: get_book, arguments: {book_id: -1}, assertions: [{type: error}, {type: contains-text, expected: no such book}]}
  - {name: list_titles, assertions: [{type: array-length, expected: 2}]}
  - {resource: "books://7", assertions: [{type: equals, expected: text of 7}]}
  - {getPrompt: review, arguments: {title: Tides}, assertions: [{type: contains-text, expected: Review Tides}]}
