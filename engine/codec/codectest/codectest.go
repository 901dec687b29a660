// Package codectest checks the binary encoding of a value against a committed sample.
package codectest

import (
	"bytes"
	"encoding"
	"fmt"
	"os"
	"testing"
)

// A Value is a pointer to a T that can be saved, loaded and shown.
type Value[T any] interface {
	*T
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
	fmt.Stringer
}

// Sample checks that value survives its encoding, that the file at path opens as the same value, and that no change
// of one byte makes the decoder panic. With PATINA_NEW_SAMPLES set, it writes a sample that is missing.
func Sample[T any, V Value[T]](t *testing.T, path string, value V) {
	t.Helper()
	encoded, err := value.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	stored, err := os.ReadFile(path)
	if os.IsNotExist(err) && os.Getenv("PATINA_NEW_SAMPLES") != "" {
		stored, err = encoded, os.WriteFile(path, encoded, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if again, err := open[T, V](t, encoded).MarshalBinary(); err != nil || !bytes.Equal(again, encoded) {
		t.Errorf("%v does not encode as it did before it was decoded (error: %v)", value, err)
	}
	if got := open[T, V](t, stored); got.String() != value.String() {
		t.Errorf("%s opens as\n%v\nwant\n%v", path, got, value)
	}
	if V(new(T)).UnmarshalBinary(stored[:len(stored)-1]) == nil {
		t.Errorf("%s opens without its last byte", path)
	}
	for i := range stored {
		for _, flip := range []byte{0x01, 0x40, 0x80} {
			damaged := bytes.Clone(stored)
			damaged[i] ^= flip
			if v := V(new(T)); v.UnmarshalBinary(damaged) == nil {
				_ = v.String()
			}
		}
	}
}

func open[T any, V Value[T]](t *testing.T, data []byte) V {
	t.Helper()
	value := V(new(T))
	if err := value.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	return value
}
