package sensor

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"patina/engine/frame"
	"patina/engine/frame/table"
)

var errNoNvidia = errors.New("nvidia-smi is not on the PATH")

// cards samples NVIDIA cards by asking nvidia-smi.
type cards struct {
	program string
}

// The first field says which card a row is of.
const nvidiaQuery = "index,temperature.gpu,power.draw,utilization.gpu,utilization.memory,clocks.sm,clocks.mem"

func openCards(ctx context.Context) (cards, error) {
	program, err := exec.LookPath("nvidia-smi")
	if err != nil {
		return cards{}, errNoNvidia
	}
	c := cards{program}
	_, err = c.sample(ctx)
	return c, err
}

func (cards) columns() []frame.Column {
	columns := []frame.Column{column("temp", "°C"), column("power", "W")}
	for _, field := range strings.Split(nvidiaQuery, ",")[1+len(columns):] {
		columns = append(columns, column(nvidiaName(snakeCase(field)), unitOfField(field).Base))
	}
	return columns
}

func unitOfField(field string) table.Unit {
	unit, _ := table.LookupUnit(nvidiaUnit(snakeCase(field)))
	return unit
}

func (c cards) sample(ctx context.Context) ([]reading, error) {
	const longestWait = 20 * time.Second // without persistence mode, each call wakes the driver
	ctx, cancel := context.WithTimeout(ctx, longestWait)
	defer cancel()
	var answer, complaint bytes.Buffer
	cmd := exec.CommandContext(ctx, c.program, "--query-gpu="+nvidiaQuery, "--format=csv,noheader,nounits")
	cmd.Stdout, cmd.Stderr = &answer, &complaint
	if err := runGroup(cmd); err != nil {
		return nil, fmt.Errorf("nvidia-smi failed (%w): %.200q", err, strings.TrimSpace(complaint.String()+answer.String()))
	}
	return parseCards(answer.String())
}

func parseCards(answer string) ([]reading, error) {
	fields := strings.Split(nvidiaQuery, ",")
	var readings []reading
	for line := range strings.SplitSeq(strings.TrimSpace(answer), "\n") {
		cells := strings.Split(line, ",")
		if len(cells) != len(fields) {
			return nil, fmt.Errorf("nvidia-smi was asked for %d fields, and answered %.200q", len(fields), line)
		}
		r := reading{node: "gpu" + strings.TrimSpace(cells[0])}
		for j := 1; j < len(cells); j++ {
			r.values = append(r.values, unitOfField(fields[j]).Convert(parseReading(cells[j])))
		}
		readings = append(readings, r)
	}
	return readings, nil
}
