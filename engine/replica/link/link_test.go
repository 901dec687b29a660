package link

import (
	"bytes"
	"crypto/cipher"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/crypto/chacha20poly1305"

	"patina/engine/replica/protocol"
)

func keyOf(secret string) cipher.AEAD {
	key, _ := chacha20poly1305.NewX(Token{secret}.derive("key"))
	return key
}

func TestOnlyTheTokenUnsealsAPiece(t *testing.T) {
	want := cut(replyPart, 42, []byte("a private result"), 2, 7)
	sealed := want.seal(keyOf("right"))
	if bytes.Contains(sealed, want.data) || len(sealed) != overhead+len(want.data) {
		t.Errorf("sealed as %q", sealed)
	}
	if _, err := unseal(keyOf("wrong"), bytes.Clone(sealed)); err == nil {
		t.Error("another token unsealed it")
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		if _, err := unseal(keyOf("right"), changed); err == nil {
			t.Errorf("a change of byte %d went unnoticed", i)
		}
	}
	if got, err := unseal(keyOf("right"), sealed); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// The fuzzer could never forge a seal, so it supplies what is under one.
func FuzzUnseal(f *testing.F) {
	key := keyOf("right")
	f.Add([]byte("\x00callcall\x00\x00\x00\x05\x00\x00\x00\x01data"))
	f.Fuzz(func(t *testing.T, plain []byte) {
		nonce := make([]byte, key.NonceSize())
		p, err := unseal(key, key.Seal(nonce, nonce, plain, nil))
		if err == nil && (p.offset < 0 || p.offset+len(p.data) > p.total || p.total > protocol.MaxMessage) {
			t.Errorf("accepted %+v", p)
		}
	})
}

func TestATokenStaysPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "token")
	made, err := EnsureToken(path)
	if again, _ := EnsureToken(path); err != nil || again != made {
		t.Fatalf("the token changed, or failed: %v", err)
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("its file has mode %v", info.Mode())
	}
	if shown := fmt.Sprintf("%v %s", Access{Token: made}, made.Password()); strings.Contains(shown, made.secret) {
		t.Errorf("it shows in %s", shown)
	}
	_ = os.WriteFile(path, []byte("\ufeff "+made.secret+"\r\n"), 0o600)
	if edited, err := ReadToken(path); edited != made {
		t.Errorf("as an editor saves it: %v", err)
	}
	_ = os.Chmod(path, 0o640)
	if _, err := ReadToken(path); err == nil || !strings.Contains(err.Error(), "chmod 600") {
		t.Errorf("a file that the group can read gave %v", err)
	}
	if _, err := ParseToken(strings.Repeat("x", shortestToken-1)); err == nil {
		t.Error("a short token was accepted")
	}
}
