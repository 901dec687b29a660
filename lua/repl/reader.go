package repl

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// errAbandoned says that the user dropped the entry that they were typing.
var errAbandoned = errors.New("entry abandoned")

// lineReader is where entries come from.
type lineReader interface {
	// readLine reads the line that follows earlier, the entry so far.
	readLine(prompt, earlier string) (string, error)
	// pasted is the text that has arrived and not been read yet.
	pasted() string
	// discard drops that text.
	discard()
	// remember offers an entry for recall.
	remember(entry string)
	close()
}

// plainReader serves pipes, and terminals that cannot edit. It takes a byte at a time,
// so that what follows an entry is left for the entry's io.read.
type plainReader struct {
	in      io.Reader
	prompts io.Writer
}

func (r *plainReader) readLine(prompt, _ string) (string, error) {
	fmt.Fprint(r.prompts, prompt)
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		_, err := io.ReadFull(r.in, next)
		if err != nil && len(line) == 0 {
			return "", err
		} else if err != nil || next[0] == '\n' {
			return strings.TrimSuffix(string(line), "\r"), nil
		}
	}
}

func (*plainReader) pasted() string  { return "" }
func (*plainReader) discard()        {}
func (*plainReader) remember(string) {}
func (*plainReader) close()          {}
