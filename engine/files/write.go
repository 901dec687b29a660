package files

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// Write replaces the file at path with what fill writes, or leaves it as it was and returns an error. It makes missing
// folders, and compresses if the name ends in .gz, .zst or .xz. The writer is buffered and remembers its first error,
// so fill need not check each write.
func Write(path string, fill func(io.Writer) error) error {
	if err := write(path, compressing(path, fill)); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, cause(err))
	}
	return nil
}

// Extension returns the lower-case extension that names a file's format: ".csv" for "Jobs.CSV.gz".
func Extension(path string) string {
	path = strings.ToLower(path)
	switch last := filepath.Ext(path); last {
	case ".gz", ".zst", ".xz", ".bz2":
		return filepath.Ext(strings.TrimSuffix(path, last))
	default:
		return last
	}
}

func write(path string, fill func(io.Writer) error) error {
	old, err := os.Stat(path)
	switch {
	case path == "":
		return errors.New("the file name is empty")
	case err != nil:
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		return replace(path, nil, fill)
	case old.IsDir():
		return errors.New("it is a folder")
	case !old.Mode().IsRegular():
		return writeInPlace(path, fill)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return replace(target, old, fill)
}

// writeInPlace serves pipes and devices, which a rename would destroy.
func writeInPlace(path string, fill func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	return errors.Join(buffered(file, fill), file.Close())
}

// replace gives the new file the permissions of the old one, if there is one.
func replace(path string, old fs.FileInfo, fill func(io.Writer) error) error {
	name := filepath.Join(filepath.Dir(path), fmt.Sprintf(".patina-%016x.tmp", rand.Uint64()))
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer os.Remove(name)
	defer file.Close()
	if old != nil {
		if err := file.Chmod(old.Mode().Perm()); err != nil {
			return err
		}
	}
	if err := buffered(file, fill); err != nil {
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(name, path)
}

func buffered(w io.Writer, fill func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, archiveBuffer)
	if err := fill(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

func compressing(path string, fill func(io.Writer) error) func(io.Writer) error {
	return func(w io.Writer) (err error) {
		var archive io.WriteCloser
		switch strings.ToLower(filepath.Ext(path)) {
		case ".gz":
			archive = gzip.NewWriter(w)
		case ".zst":
			archive, err = zstd.NewWriter(w, zstd.WithEncoderConcurrency(1))
		case ".xz":
			archive, err = xz.NewWriter(w)
		case ".bz2":
			err = errors.New("bzip2 can only be read; use .gz, .zst or .xz")
		default:
			return fill(w)
		}
		if err != nil {
			return err
		}
		if err := buffered(archive, fill); err != nil {
			return err
		}
		return archive.Close()
	}
}
