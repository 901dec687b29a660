package files

import (
	"bytes"
	"io"

	"github.com/ulikunitz/xz"
)

// An xzReader checks that the archive ends in a footer. Package xz takes one that is cut between blocks for whole.
type xzReader struct {
	content io.Reader
	archive lastBytes
}

func newXZReader(archive io.Reader) (r *xzReader, err error) {
	r = &xzReader{archive: lastBytes{source: archive}}
	r.content, err = xz.NewReader(&r.archive)
	return r, err
}

func (r *xzReader) Read(p []byte) (int, error) {
	n, err := r.content.Read(p)
	if err == io.EOF && r.archive.last != [2]byte{'Y', 'Z'} {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// lastBytes remembers the last two bytes read, apart from the zeros that may pad an archive.
type lastBytes struct {
	source io.Reader
	last   [2]byte
}

func (l *lastBytes) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	read := bytes.TrimRight(p[:n], "\x00")
	for _, b := range read[max(0, len(read)-2):] {
		l.last = [2]byte{l.last[1], b}
	}
	return n, err
}
