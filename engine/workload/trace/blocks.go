package trace

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"

	"patina/engine/files"
)

const (
	blockSize    = 1 << 17 // small enough that a block and what is parsed from it stay in a core's cache
	mostParallel = 4       // reading and merging go one block at a time, so more workers would only wait
)

// A blockParser turns blocks of whole lines into records. Several run at once, each on a goroutine of its own.
type blockParser interface {
	// parse may run beside that of other parsers. It must touch nothing that they share.
	parse(block []byte)
	// merge hands over what parse found. It is called for one block at a time, in the order of the file.
	merge() error
}

// blocks cuts a text into pieces that end with a line, and lets each be read, parsed and merged in turn, so that
// decompression, parsing and merging overlap.
type blocks struct {
	reading sync.Mutex // guards the fields down to turn
	source  io.Reader
	newline byte
	rest    []byte // the start of a line, left over from the last block
	ended   bool
	turn    chan error // tells the next block's worker how all earlier blocks went
}

// parseBlocks feeds all of source to parsers, and returns the error that comes first in the file.
func parseBlocks(source io.Reader, newline byte, newParser func() blockParser) error {
	b := &blocks{source: source, newline: newline, turn: make(chan error, 1)}
	b.turn <- nil
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), mostParallel) - 1 {
		workers.Go(func() { b.work(newParser()) })
	}
	b.work(newParser())
	workers.Wait()
	return <-b.turn
}

func (b *blocks) work(parser blockParser) {
	var block []byte
	for {
		b.reading.Lock()
		if b.ended {
			b.reading.Unlock()
			return
		}
		var readErr error
		block, readErr = b.read(block)
		mine, next := b.turn, make(chan error, 1)
		b.turn = next
		b.reading.Unlock()

		parser.parse(block)
		err := <-mine
		if err == nil {
			err = parser.merge()
		}
		if err == nil {
			err = readErr
		}
		next <- err
		if err != nil {
			b.reading.Lock()
			b.ended = true
			b.reading.Unlock()
		}
	}
}

// read fills buffer with whole lines, each with its ending.
func (b *blocks) read(buffer []byte) ([]byte, error) {
	buffer = append(buffer[:0], b.rest...)
	for {
		held := len(buffer)
		if cap(buffer)-held < blockSize/2 {
			buffer = append(make([]byte, 0, max(blockSize, 2*held)+scanSlack+1), buffer...)
		}
		n, err := io.ReadFull(b.source, buffer[held:min(cap(buffer)-scanSlack-1, held+blockSize)])
		buffer, b.ended = buffer[:held+n], err != nil
		firstEnd := bytes.IndexByte(buffer[held:], b.newline)
		if firstEnd < 0 {
			firstEnd = n
		}
		if held+firstEnd > files.MaxLine {
			b.ended = true
			return buffer[:0], files.ErrLongLine
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return append(buffer, b.newline), nil
		}
		if firstEnd < n || err != nil {
			whole := bytes.LastIndexByte(buffer, b.newline) + 1
			b.rest = append(b.rest[:0], buffer[whole:]...)
			return buffer[:whole], err
		}
	}
}
