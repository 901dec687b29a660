package link

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/binary"
	"errors"

	"golang.org/x/crypto/chacha20poly1305"

	"patina/engine/replica/protocol"
)

const (
	// largestPiece is a quarter of what a NATS server takes by default. Each caller has one piece in flight, so
	// that hundreds of them stay below the 64 MiB at which the server drops a slow consumer.
	largestPiece = 256 << 10
	headerSize   = 1 + 8 + 4 + 4
	overhead     = chacha20poly1305.NonceSizeX + headerSize + chacha20poly1305.Overhead
)

// A step is the part that a piece plays in a call.
type step byte

const (
	requestPart step = iota // caller: part of the request
	goOn                    // manager: send the next part or, to a probe, keep waiting
	replyPart               // manager: part of the reply
	fetch                   // caller: send the reply from offset on
	probe                   // caller: is the reply still to come?
	forgotten               // manager: the call is unknown, so start it again
)

// A piece is one NATS message.
type piece struct {
	step          step
	call          uint64
	total, offset int // of the whole message; of data within it
	data          []byte
}

// cut returns the piece of message that starts at offset.
func cut(role step, call uint64, message []byte, offset, size int) piece {
	return piece{role, call, len(message), offset, message[offset:min(offset+size, len(message))]}
}

func (p piece) last() bool { return p.offset+len(p.data) == p.total }

// seal encrypts and signs a piece. Nonces are long enough to be drawn at random for ever.
func (p piece) seal(key cipher.AEAD) []byte {
	sealed := make([]byte, key.NonceSize(), overhead+len(p.data))
	_, _ = rand.Read(sealed)      // it cannot fail
	plain := sealed[len(sealed):] // so that it is encrypted in place
	plain = append(plain, byte(p.step))
	plain = binary.BigEndian.AppendUint64(plain, p.call)
	plain = binary.BigEndian.AppendUint32(plain, uint32(p.total))
	plain = binary.BigEndian.AppendUint32(plain, uint32(p.offset))
	return key.Seal(sealed, sealed, append(plain, p.data...), nil)
}

var errForeign = errors.New("a message was not sealed with this pool's token")

// unseal is the inverse of seal. It overwrites sealed.
func unseal(key cipher.AEAD, sealed []byte) (piece, error) {
	if len(sealed) < overhead {
		return piece{}, errForeign
	}
	nonce, body := sealed[:key.NonceSize()], sealed[key.NonceSize():]
	plain, err := key.Open(body[:0], nonce, body, nil)
	if err != nil {
		return piece{}, errForeign
	}
	total, offset, data := binary.BigEndian.Uint32(plain[9:]), binary.BigEndian.Uint32(plain[13:]), plain[headerSize:]
	if total > protocol.MaxMessage || offset > total || len(data) > int(total-offset) {
		return piece{}, errors.New("a piece does not fit its message")
	}
	return piece{step(plain[0]), binary.BigEndian.Uint64(plain[1:]), int(total), int(offset), data}, nil
}
