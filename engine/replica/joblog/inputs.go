package joblog

import (
	"fmt"

	"patina/engine/codec"
	"patina/engine/replica/protocol"
)

// Small inputs share a row, since writing and reading one for each would take half of the manager's time.
const (
	chunkItems = 256
	chunkBytes = 64 << 10
)

// A chunk is a row of inputs.
type chunk struct {
	first  protocol.TaskID
	inputs [][]byte
}

func (c chunk) holds(id protocol.TaskID) bool {
	return id.Job == c.first.Job && id.Task >= c.first.Task && id.Task < c.first.Task+len(c.inputs)
}

// AddInputs writes the inputs of consecutive tasks.
func (l *Log) AddInputs(first protocol.TaskID, inputs [][]byte) {
	for len(inputs) > 0 {
		count, size := 1, len(inputs[0])
		for ; count < min(len(inputs), chunkItems) && size+len(inputs[count]) <= chunkBytes; count++ {
			size += len(inputs[count])
		}
		encoded, err := codec.Marshal(blobVersion, inputs[:count])
		l.fail(err)
		l.write(`INSERT INTO inputs VALUES (?, ?, ?)`, first.Job, first.Task, encoded)
		first.Task, inputs = first.Task+count, inputs[count:]
	}
}

// Input returns the input of a task. The caller must not change it.
func (l *Log) Input(id protocol.TaskID) []byte {
	c := l.lastChunk
	if !c.holds(id) {
		c = chunk{first: id}
		var encoded []byte
		l.row([]any{&c.first.Task, &encoded},
			`SELECT first, inputs FROM inputs WHERE job = ? AND first <= ? ORDER BY first DESC LIMIT 1`, id.Job, id.Task)
		if codec.Unmarshal(encoded, blobVersion, &c.inputs) != nil || !c.holds(id) {
			l.fail(fmt.Errorf("task %d of job %d has lost its input", id.Task, id.Job))
			return nil
		}
		if len(c.inputs) > 1 { // a lone one may be huge
			l.lastChunk = c
		}
	}
	return c.inputs[id.Task-c.first.Task]
}
