package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"patina/lua/manual"
	"patina/lua/modules"
)

// runIn runs the program in a folder, and fails the test if it does.
func runIn(t *testing.T, folder string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	process := exec.CommandContext(ctx, "patina", args...)
	process.Dir, process.WaitDelay = folder, time.Second
	output, err := process.CombinedOutput()
	if err != nil {
		t.Fatalf("%v:\n%s", err, output[max(len(output)-1500, 0):])
	}
	return string(output)
}

func runAsScript(t *testing.T, name, source string) {
	t.Helper()
	t.Parallel()
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, name), []byte(source), 0o666))
	runIn(t, folder, name)
}

func TestDeclaredExamples(t *testing.T) {
	for _, topic := range manual.New(modules.All()).Topics() {
		if topic.Example != "" {
			t.Run(topic.Name, func(t *testing.T) { runAsScript(t, "example.lua", topic.Example) })
		}
	}
}

// writtenPages leaves out the reference, whose examples are the declared ones.
func writtenPages(t *testing.T) map[string]string {
	paths, err := filepath.Glob("../../docs/*.md")
	must(t, err)
	readme, err := filepath.Glob("../../*.md")
	must(t, err)
	pages := map[string]string{}
	for _, path := range append(paths, readme...) {
		text, err := os.ReadFile(path)
		must(t, err)
		pages[path] = string(text)
	}
	return pages
}

func TestManualExamples(t *testing.T) {
	for path, text := range writtenPages(t) {
		if code := luaBlocks(text); strings.TrimSpace(code) != "" {
			t.Run(strings.TrimPrefix(path, "../../"), func(t *testing.T) { runAsScript(t, filepath.Base(path)+".lua", code) })
		}
	}
}

// luaBlocks blanks all of a page but its runnable Lua, so that an error names the page's own line.
func luaBlocks(page string) string {
	lines, inLua := strings.Split(page, "\n"), false
	for i, line := range lines {
		fence := strings.HasPrefix(strings.TrimSpace(line), "```")
		if fence {
			inLua = strings.TrimSpace(line) == "```lua"
		}
		if fence || !inLua {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

func TestManualLinks(t *testing.T) {
	pages := writtenPages(t)
	link := regexp.MustCompile(`\]\(([\w./-]+)(?:#[\w-]+)?\)`)
	for path, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(path), match[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", path, match[1])
			}
		}
		if name := filepath.Base(path); name != "README.md" && !strings.Contains(pages["../../docs/README.md"], "("+name+")") {
			t.Errorf("docs/README.md does not list %s", name)
		}
	}
}

func TestHelpCommand(t *testing.T) {
	for query, want := range map[string]string{"sim.run": "scheduler", "backfill": "sim.run.backfill_order", "init": "patina init [DIR]"} {
		if got := runIn(t, t.TempDir(), "help", query); !strings.Contains(got, want) {
			t.Errorf("help %s lacks %q:\n%s", query, want, got)
		}
	}
}

func TestInit(t *testing.T) {
	folder := t.TempDir()
	runIn(t, folder, "init")
	if output := runIn(t, folder, "first.lua"); !strings.Contains(output, "Saved waits.svg") {
		t.Errorf("the first script printed:\n%s", output)
	}
	must(t, os.WriteFile(filepath.Join(folder, "first.lua"), []byte(`print("mine")`), 0o666))
	runIn(t, folder, "init")
	if output := runIn(t, folder, "first.lua"); output != "mine\n" {
		t.Errorf("a second init replaced the script, which now prints %q", output)
	}
}

func TestStubsServeTheLanguageServer(t *testing.T) {
	if _, err := exec.LookPath("lua-language-server"); err != nil {
		t.Skip("lua-language-server is not installed")
	}
	folder := t.TempDir()
	runIn(t, folder, "init")
	wrong := "local r = sim.run{ workload = workload.read('x'), seed = 'one' }\nprint(r.mean_wiat)\n"
	must(t, os.WriteFile(filepath.Join(folder, "wrong.lua"), []byte(wrong), 0o666))
	check := exec.Command("lua-language-server", "--check", folder, "--logpath", t.TempDir(), "--metapath", t.TempDir())
	output, _ := check.CombinedOutput() // it fails, as it should
	for text, wanted := range map[string]bool{
		"assign-type-mismatch": true, "mean_wiat": true, "first.lua": false, "stubs": false,
	} {
		if strings.Contains(string(output), text) != wanted {
			t.Errorf("a mention of %s should be %v:\n%s", text, wanted, output)
		}
	}
}
