package modules_test

//go:generate go test -run TestGeneratedFiles -update

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"patina/lua/bind"
	"patina/lua/manual"
	"patina/lua/modules"
)

var update = flag.Bool("update", false, "write the reference and the stubs anew")

func TestGeneratedFiles(t *testing.T) {
	reference := manual.New(modules.All())
	for folder, files := range map[string]map[string]string{
		"../../docs/reference": reference.Reference(),
		"../../docs/stubs":     reference.Stubs(),
	} {
		if *update {
			rewrite(t, folder, files)
		}
		if stale := differences(folder, files); stale != nil {
			t.Errorf("run `go generate ./lua/modules`; stale in %s: %s", filepath.Base(folder), strings.Join(stale, ", "))
		}
	}
}

func rewrite(t *testing.T, folder string, files map[string]string) {
	if err := os.RemoveAll(folder); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(folder, 0o777); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func differences(folder string, files map[string]string) (stale []string) {
	for name, text := range files {
		if stored, err := os.ReadFile(filepath.Join(folder, name)); err != nil || string(stored) != text {
			stale = append(stale, name)
		}
	}
	entries, _ := os.ReadDir(folder) // if it is missing, so was each file
	for _, entry := range entries {
		if _, wanted := files[entry.Name()]; !wanted {
			stale = append(stale, entry.Name())
		}
	}
	slices.Sort(stale)
	return stale
}

func TestDeclarationsAreWhole(t *testing.T) {
	seen := map[string]bool{}
	for _, topic := range manual.New(modules.All()).Topics() {
		if seen[topic.Name] {
			t.Errorf("%s is declared twice", topic.Name)
		}
		seen[topic.Name] = true
		if topic.Summary() == "" {
			t.Errorf("%s has no Doc", topic.Name)
		}
		if f := topic.Function; f != nil {
			if topic.Example == "" && !strings.Contains(topic.Name, ":") {
				t.Errorf("%s has no Example", topic.Name)
			}
			checkParams(t, topic.Name, slices.Concat(f.Params, f.Options))
		}
	}
}

func checkParams(t *testing.T, owner string, params []bind.Param) {
	for i, p := range params {
		if p.Doc == "" || p.Kind == nil {
			t.Errorf("%s: %s needs a Doc and a Kind", owner, p.Name)
		}
		if slices.ContainsFunc(params[:i], func(earlier bind.Param) bool { return earlier.Name == p.Name }) {
			t.Errorf("%s: %s is declared twice", owner, p.Name)
		}
	}
}
