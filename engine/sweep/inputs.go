package sweep

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"time"

	"patina/engine/report"
)

type inputKind uint8

const (
	fileInput inputKind = iota
	variableInput
)

// An input is a file or environment variable that a point read, as it was at the time.
type input struct {
	Kind   inputKind
	Name   string // a relative path stays relative, since the point would open it from wherever it runs next
	Digest string
}

const (
	absent     = "absent" // a point may depend on a file's not being there
	unknowable = ""       // a pipe or a device cannot be read twice, so its point is never reused
)

// settleTime is how old a file must be before its size and date can stand for its content. A file system's clock
// may be too coarse to show a later write.
const settleTime = 2 * time.Second

type variablesKey struct{}

// VariableRead says that the work under ctx depends on an environment variable, as report.FileRead does for a file.
func VariableRead(ctx context.Context, name string) {
	if listen, ok := ctx.Value(variablesKey{}).(func(string)); ok {
		listen(name)
	}
}

func onVariableRead(ctx context.Context, listen func(name string)) context.Context {
	return context.WithValue(ctx, variablesKey{}, func(name string) {
		listen(name)
		VariableRead(ctx, name)
	})
}

// announce tells an enclosing sweep of an input that this one did not have to read again.
func (in input) announce(ctx context.Context) {
	if in.Kind == variableInput {
		VariableRead(ctx, in.Name)
	} else {
		report.FileRead(ctx, in.Name)
	}
}

// A digestCache spares the points of one run from hashing the same large file again and again.
type digestCache struct {
	files sync.Map // path to hashedFile
}

type hashedFile struct {
	info   fs.FileInfo
	digest string
}

func (c *digestCache) observe(kind inputKind, name string) input {
	if kind == fileInput {
		return input{kind, name, c.fileDigest(name)}
	}
	value, ok := os.LookupEnv(name)
	if !ok {
		return input{kind, name, absent}
	}
	sum := sha256.Sum256([]byte(value))
	return input{kind, name, hex.EncodeToString(sum[:])}
}

func (c *digestCache) fileDigest(path string) string {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return absent
	}
	if err != nil || !info.Mode().IsRegular() {
		return unknowable
	}
	if entry, ok := c.files.Load(path); ok {
		known := entry.(hashedFile)
		if os.SameFile(known.info, info) && known.info.Size() == info.Size() && known.info.ModTime().Equal(info.ModTime()) {
			return known.digest
		}
	}
	settled := time.Since(info.ModTime()) > settleTime
	digest, err := hashFile(path)
	if err != nil {
		return unknowable
	}
	if settled {
		c.files.Store(path, hashedFile{info, digest})
	}
	return digest
}

func hashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

// build is the digest of the running program. Linux can still show it after its file has been replaced.
var build = sync.OnceValues(func() (string, error) {
	if digest, err := hashFile("/proc/self/exe"); err == nil {
		return digest, nil
	}
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return hashFile(path)
})
