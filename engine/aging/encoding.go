package aging

import (
	"errors"
	"fmt"
	"math"

	"patina/engine/codec"
)

const modelVersion = 1

type modelWire struct {
	Kind                       Kind
	LogScale, Alpha, Nu, FStar float64
	Activation, At             float64
	Table                      table
}

// MarshalBinary encodes the model.
func (m *Model) MarshalBinary() ([]byte, error) {
	return codec.Marshal(modelVersion, modelWire{m.kind, m.logScale, m.alpha, m.nu, m.fstar, m.activation, m.at, m.table})
}

// UnmarshalBinary decodes and checks what MarshalBinary wrote.
func (m *Model) UnmarshalBinary(data []byte) error {
	var wire modelWire
	if err := codec.Unmarshal(data, modelVersion, &wire); err != nil {
		return err
	}
	decoded, err := wire.model()
	if err != nil {
		return fmt.Errorf("damaged aging model: %w", err)
	}
	*m = *decoded
	return nil
}

func (w modelWire) model() (*Model, error) {
	switch w.Kind {
	case Custom:
		return customModel(w.Table)
	case Arrhenius:
		return arrheniusModel(w.Activation, w.At, w.LogScale).checked()
	default:
		m := paperModel(w.Kind, w.Alpha, w.Nu, w.LogScale)
		if !(math.Abs(w.FStar/m.fstar-1) < 1e-6) {
			return nil, errors.New("its optimal frequency does not follow from its constants")
		}
		m.fstar = w.FStar
		return m.checked()
	}
}
