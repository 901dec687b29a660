package interrupt

import (
	"context"
	"errors"
	"io"
	"testing"
)

func TestAwaitDoesNotWaitForAbandonedWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if n, err := Await(ctx, func() (int, error) { return 7, io.EOF }); n != 7 || !errors.Is(err, io.EOF) {
		t.Errorf("work that ends gives %d, %v", n, err)
	}
	_, err := Await(ctx, func() (int, error) {
		cancel()
		<-t.Context().Done()
		return 0, nil
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("work that goes on gives %v", err)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if got := recover(); got != "broken" {
			t.Errorf("recovered %v", got)
		}
	}()
	_, _ = Await(t.Context(), func() (int, error) { panic("broken") })
}

type cancelling context.CancelFunc

func (cancel cancelling) Write(data []byte) (int, error) {
	cancel()
	return len(data), nil
}

func TestALongWriteStopsMidway(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	if n, err := Writer(ctx, cancelling(cancel)).Write(make([]byte, 1<<20)); n == 0 || n == 1<<20 || !errors.Is(err, context.Canceled) {
		t.Errorf("wrote %d bytes, with the error %v", n, err)
	}
}
