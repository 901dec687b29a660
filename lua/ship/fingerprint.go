package ship

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"math"

	lua "github.com/yuin/gopher-lua"
)

// Fingerprints returns a digest for each root, which changes with anything that the root's behaviour could depend on
// within one build. Comments, line numbers and the rest of the script do not count. The digest of a later root is
// meant to be read together with the first's, to whose values it only refers.
func (p *Parcel) Fingerprints() ([][]byte, error) {
	f := fingerprinter{parcel: p, own: make([][]byte, len(p.nodes))}
	digests := make([][]byte, len(p.roots))
	for i, root := range p.roots {
		var err error
		if digests[i], err = f.digest(root, min(i, 1)*p.first); err != nil {
			return nil, err
		}
	}
	return digests, nil
}

type fingerprinter struct {
	parcel *Parcel
	own    [][]byte // the digest of each function's code and each object, which many roots may reach
}

// digest numbers the nodes as it meets them, so that it does not matter what else is in the parcel. Those before
// known keep their numbers, and are not entered.
func (f *fingerprinter) digest(root lua.LValue, known int) ([]byte, error) {
	var queue []link
	numbers := map[link]int{}
	appendItem := func(data []byte, item lua.LValue) []byte {
		at, ok := item.(link)
		if !ok {
			return appendScalar(data, item)
		}
		number, met := numbers[at]
		if int(at) < known {
			number = int(at)
		} else if !met {
			number = known + len(numbers)
			numbers[at], queue = number, append(queue, at)
		}
		return binary.AppendUvarint(append(data, '@'), uint64(number))
	}
	hash := sha256.New()
	data := appendItem(nil, root)
	hash.Write(data)
	for ; len(queue) > 0; queue = queue[1:] {
		n := &f.parcel.nodes[queue[0]]
		own, err := f.ownDigest(queue[0])
		if err != nil {
			return nil, err
		}
		data = appendText(appendText(append(data[:0], byte(n.kind)), n.address.Module), n.address.Path)
		data = binary.AppendUvarint(append(data, own...), uint64(len(n.items)))
		for _, item := range n.items {
			data = appendItem(data, item)
		}
		hash.Write(data)
	}
	return hash.Sum(nil), nil
}

func (f *fingerprinter) ownDigest(at link) ([]byte, error) {
	switch n := &f.parcel.nodes[at]; {
	case f.own[at] != nil:
	case n.kind == functionNode:
		f.own[at] = codeDigest(n.proto)
	case n.kind == objectNode:
		encoded, err := n.encodeObject()
		if err != nil {
			return nil, err
		}
		sum := sha256.Sum256(encoded)
		f.own[at] = appendText(sum[:], n.class.Name)
	}
	return f.own[at], nil
}

func (n *node) encodeObject() ([]byte, error) {
	encoded, err := n.class.Encode(n.object)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", n.variable, err)
	}
	return encoded, nil
}

func codeDigest(proto *lua.FunctionProto) []byte {
	data := []byte{proto.NumUpvalues, proto.NumParameters, proto.IsVarArg}
	data = binary.AppendUvarint(data, uint64(len(proto.Code)))
	for _, instruction := range proto.Code {
		data = binary.LittleEndian.AppendUint32(data, instruction)
	}
	data = binary.AppendUvarint(data, uint64(len(proto.Constants)))
	for _, constant := range proto.Constants {
		data = appendScalar(data, constant)
	}
	for _, inner := range proto.FunctionPrototypes {
		data = append(data, codeDigest(inner)...)
	}
	sum := sha256.Sum256(data)
	return sum[:]
}

func appendScalar(data []byte, value lua.LValue) []byte {
	data = append(data, byte(value.Type()))
	switch value := value.(type) {
	case lua.LNumber:
		return binary.LittleEndian.AppendUint64(data, math.Float64bits(float64(value)))
	case lua.LString:
		return appendText(data, string(value))
	case lua.LBool:
		return appendText(data, value.String())
	}
	return data
}

func appendText(data []byte, text string) []byte {
	return append(binary.AppendUvarint(data, uint64(len(text))), text...)
}
