// Package sensor gives telemetry: a frame of node, app, run, time, temp, power and features. Read takes it from tidy
// tables and from the logs of nvidia-smi and turbostat; Record samples this host.
package sensor

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"patina/engine/files"
	"patina/engine/frame"
	"patina/engine/frame/table"
	"patina/engine/suggest"
)

// ReadOptions supply what a file leaves out.
type ReadOptions struct {
	table.Options

	// These name what the file does not. If it names several, they are put in front: "host/gpu0".
	Node, App, Run string

	Columns  map[string]string // the heading of node, app, run, time, temp or power, where it is an unusual one
	Interval float64           // seconds between samples, for a file without times
}

func roles() []string { return []string{"node", "app", "run", "time", "temp", "power"} }

// Read reads one or more files as one frame. An app without a name is called after its file.
func Read(ctx context.Context, paths []string, o ReadOptions) (*frame.Frame, error) {
	if len(paths) == 0 {
		return nil, errors.New("there is no file to read")
	}
	for _, role := range slices.Sorted(maps.Keys(o.Columns)) {
		if !slices.Contains(roles(), role) {
			return nil, suggest.Unknown("field of columns", role, roles())
		}
	}
	frames := make([]*frame.Frame, len(paths))
	for i, path := range paths {
		l, err := readLog(ctx, path, o)
		if err != nil {
			return nil, err
		}
		l.defaults["app"], l.defaults["run"] = stem(path), fmt.Sprint(i+1)
		if frames[i], err = l.telemetry(ctx, o); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	if len(frames) == 1 {
		return frames[0], nil
	}
	return frame.Concat(frames...)
}

// stem is a file's name without its folder and extensions.
func stem(path string) string {
	name := filepath.Base(path)
	if at := strings.LastIndex(strings.ToLower(name), files.Extension(path)); at > 0 {
		return name[:at]
	}
	return name
}

func readLog(ctx context.Context, path string, o ReadOptions) (*log, error) {
	file, err := files.OpenText(ctx, path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := files.NewLines(file)
	if start, _ := lines.Peek(); isTurbostat(start) {
		return readTurbostat(ctx, path, lines, o)
	}
	r, err := table.NewReader(ctx, path, lines, o.Options)
	if err != nil {
		return nil, err
	}
	if isNvidia(r) {
		return readNvidia(ctx, r, o)
	}
	l, err := readColumns(ctx, r, o, map[string][]string{
		"node":  {"node", "host", "hostname", "device", "card"},
		"app":   {"app", "application", "benchmark", "workload"},
		"run":   {"run", "run_id"},
		"time":  {"time", "timestamp", "datetime", "seconds"},
		"temp":  {"temp", "temperature"},
		"power": {"power", "watts"},
	})
	if err != nil {
		return nil, err
	}
	l.defaults["node"] = "node"
	l.dropRowNumbers(ctx, r.Fields()[0])
	return l, nil
}

// readColumns reads a table, and gives each role the column that goes by one of its headings.
func readColumns(ctx context.Context, r *table.Reader, o ReadOptions, headings map[string][]string) (*log, error) {
	nameOf := map[string]string{}
	var asText []string
	for _, role := range roles() {
		names := headings[role]
		if chosen, ok := o.Columns[role]; ok {
			names = []string{chosen}
		}
		field, err := r.Require(names...)
		switch needed := role == "temp" || role == "power" || role == "time" && o.Interval == 0; {
		case err != nil && (needed || o.Columns[role] != ""):
			return nil, fmt.Errorf("%w; telemetry needs %s", err, advice(role))
		case err != nil:
			continue
		case role == "node" || role == "app" || role == "run":
			asText = append(asText, field.Heading)
		}
		nameOf[role] = field.Name
	}
	f, err := frame.ReadTable(ctx, r, asText)
	if err != nil {
		return nil, err
	}
	return newLog(f, nameOf), nil
}

func advice(role string) string {
	text := fmt.Sprintf("%s: if it has another heading, give columns = { %[1]s = ... }", role)
	if role == "time" {
		text += ", and if there is none, give interval"
	}
	return text
}
