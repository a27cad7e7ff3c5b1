package client

import (
	"bufio"
	"errors"
)

var errTooLarge = errors.New(tooLarge)

// readLine returns the next line with its newline. The result is valid until
// the next call. A last line without a newline comes with the reader's error.
func readLine(r *bufio.Reader, limit int) ([]byte, error) {
	var chunks [][]byte // joined once, as appending would hold the line three times over
	size := 0
	for {
		chunk, err := r.ReadSlice('\n')
		size += len(chunk)
		if size > limit {
			return nil, errTooLarge
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			chunks = append(chunks, append([]byte(nil), chunk...))
			continue
		}
		if chunks == nil {
			return chunk, err
		}
		line := make([]byte, 0, size)
		for _, c := range chunks {
			line = append(line, c...)
		}
		return append(line, chunk...), err
	}
}

// maxReply is the size of the largest message that is read. It leaves room
// for 64 MiB of content in its envelope.
const maxReply = 80 << 20

const tooLarge = "the reply is larger than the limit of 80 MiB"
