package link

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"patina/engine/replica/protocol"
)

const (
	pieceTimeout  = 10 * time.Second
	probeInterval = time.Second
)

var errOutOfStep = errors.New("it lost track of the request")

// Call sends a request once, and returns the reply. The manager's refusal is returned as an error.
func (l *Link) Call(ctx context.Context, request *protocol.Request) (*protocol.Reply, error) {
	message, err := protocol.Encode(request)
	if err != nil {
		return nil, err
	}
	call, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(l.currentSession(), cancel)()

	first, err := l.upload(call, message)
	if err == nil {
		message, err = l.download(call, first)
	}
	if err != nil {
		return nil, cmp.Or(context.Cause(ctx), l.Err(), l.explain(err))
	}
	reply, err := protocol.DecodeReply(message)
	switch {
	case err != nil:
		return nil, err
	case reply.Refusal != "":
		return nil, errors.New(reply.Refusal)
	case reply.Later:
		return nil, l.explain(errors.New("it has just restarted, and waits for its workers"))
	}
	return reply, nil
}

// upload sends a request, and returns the first piece of the reply.
func (l *Link) upload(ctx context.Context, message []byte) (piece, error) {
	call, size := rand.Uint64(), l.pieceSize()
	for offset := 0; ; offset += size {
		part := cut(requestPart, call, message, offset, size)
		if part.last() {
			return l.await(ctx, part)
		}
		if _, err := l.exchangeSoon(ctx, part, goOn); err != nil {
			return piece{}, err
		}
	}
}

// await sends the last piece of a request, and waits for as long as the manager says that it is working on it.
// No fixed time would do: storing a large payload on a slow disk takes minutes, and a lost request never ends.
func (l *Link) await(ctx context.Context, last piece) (piece, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	prober := time.AfterFunc(probeInterval, func() {
		defer cancel()
		for ; ctx.Err() == nil; time.Sleep(probeInterval) {
			if _, err := l.exchangeSoon(ctx, piece{step: probe, call: last.call}, goOn); err != nil {
				return
			}
		}
	})
	defer prober.Stop()
	return l.exchange(ctx, last, replyPart)
}

// download returns the whole of the reply that starts with first.
func (l *Link) download(ctx context.Context, first piece) ([]byte, error) {
	message := slices.Grow(first.data, first.total-len(first.data))
	for len(message) < first.total {
		next := piece{step: fetch, call: first.call, total: first.total, offset: len(message)}
		part, err := l.exchangeSoon(ctx, next, replyPart)
		if err != nil {
			return nil, err
		}
		if part.offset != len(message) || len(part.data) == 0 {
			return nil, errOutOfStep
		}
		message = append(message, part.data...)
	}
	return message, nil
}

func (l *Link) exchangeSoon(ctx context.Context, sent piece, want step) (piece, error) {
	ctx, cancel := context.WithTimeout(ctx, pieceTimeout)
	defer cancel()
	return l.exchange(ctx, sent, want)
}

func (l *Link) exchange(ctx context.Context, sent piece, want step) (piece, error) {
	response, err := l.conn.RequestWithContext(ctx, l.subject, sent.seal(l.key))
	if err != nil {
		return piece{}, err
	}
	got, err := unseal(l.key, response.Data)
	if err == nil && (got.call != sent.call || got.step != want) {
		err = errOutOfStep
	}
	return got, err
}
