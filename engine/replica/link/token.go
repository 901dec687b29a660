package link

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

const (
	shortestToken = 16
	longestSecret = 64 << 10 // bytes; NATS credentials take about one thousand
)

// A Token is the secret that the processes of one pool share. It never leaves a process: the password of the
// embedded server, the subjects and the key that seals messages are each derived from it.
type Token struct{ secret string }

// ParseToken returns the token that is written as text.
func ParseToken(text string) (Token, error) {
	text = strings.TrimSpace(text)
	if len(text) < shortestToken {
		return Token{}, fmt.Errorf("a token must have at least %d characters, and this one has %d", shortestToken, len(text))
	}
	return Token{text}, nil
}

// ReadToken reads a token from a file that only its owner can read.
func ReadToken(path string) (Token, error) {
	text, err := readSecret(path)
	if err != nil {
		return Token{}, fmt.Errorf("reading the token: %w", err)
	}
	token, err := ParseToken(text)
	if err != nil {
		return Token{}, fmt.Errorf("%s: %w", path, err)
	}
	return token, nil
}

// EnsureToken is ReadToken, after making the file if there is none.
func EnsureToken(path string) (Token, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := writePrivate(path, rand.Text()); err != nil {
			return Token{}, fmt.Errorf("making a token: %w", err)
		}
	}
	return ReadToken(path)
}

// String hides the token.
func (Token) String() string { return "(token)" }

// Password returns what the embedded server asks of a connection.
func (t Token) Password() string { return hex.EncodeToString(t.derive("password")) }

func (t Token) derive(purpose string) []byte {
	mac := hmac.New(sha256.New, []byte(t.secret))
	mac.Write([]byte("patina replica " + purpose))
	return mac.Sum(nil)
}

func readSecret(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Size() > longestSecret:
		return "", fmt.Errorf("%s is not a small plain file", path)
	case info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows":
		return "", fmt.Errorf("other users have access to %s: run chmod 600 on it", path)
	}
	text, err := os.ReadFile(path)
	return strings.TrimSpace(strings.TrimPrefix(string(text), "\ufeff")), err
}

// writePrivate replaces a file by one line that only its owner can read, at no moment half written.
func writePrivate(path, line string) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	_, err = io.WriteString(file, line+"\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}
