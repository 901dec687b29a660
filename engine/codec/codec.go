// Package codec is the binary encoding of the engine's values: one version byte, then deterministic CBOR (RFC 8949).
//
// A value marshals a plain "wire" struct. Fields go by name, so adding one needs no new version, while renaming or
// reinterpreting one does. Fields that implement encoding.BinaryMarshaler are nested as byte strings.
package codec

import (
	"errors"
	"fmt"
	"math"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

var encoder = sync.OnceValues(func() (cbor.EncMode, error) {
	return cbor.CoreDetEncOptions().EncMode()
})

// The decoder checks lengths against its input before it allocates, so the counts need no limit of their own.
var decoder = sync.OnceValues(func() (cbor.DecMode, error) {
	return cbor.DecOptions{
		MaxArrayElements: math.MaxInt32,
		MaxMapPairs:      math.MaxInt32,
		UTF8:             cbor.UTF8DecodeInvalid, // users' text is kept byte for byte
	}.DecMode()
})

// Marshal encodes wire under a version from 1 up. Equal values give equal bytes.
func Marshal(version byte, wire any) ([]byte, error) {
	mode, err := encoder()
	if err != nil {
		return nil, err
	}
	body, err := mode.Marshal(wire)
	if err != nil {
		return nil, err
	}
	return append([]byte{version}, body...), nil
}

// Unmarshal decodes data of the given version into the struct that wire points to. The caller must still check
// that what it got makes sense.
func Unmarshal(data []byte, version byte, wire any) error {
	switch {
	case len(data) == 0:
		return errors.New("damaged value: it is empty")
	case data[0] > version:
		return fmt.Errorf("the value has format version %d, and this Patina reads up to %d: use a newer one", data[0], version)
	case data[0] < version:
		return fmt.Errorf("damaged value: it has format version %d, not %d", data[0], version)
	}
	mode, err := decoder()
	if err != nil {
		return err
	}
	if err := mode.Unmarshal(data[1:], wire); err != nil {
		return fmt.Errorf("damaged value: %w", err)
	}
	return nil
}
