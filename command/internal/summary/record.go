// Package summary keeps in an object what a link needs to compile it again with functions of other files, and
// works out for a link which objects those are.
//
// The section is the last thing in its file, and ends with a checksum of the whole. Tools that rewrite an object,
// such as ld -r and objcopy, break one or the other, and it is then an object like any other compiler's.
package summary

import (
	"bytes"
	"compress/flate"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"path"

	"github.com/weft-compiler/weft/command/internal/clangjob"
	"github.com/weft-compiler/weft/transform/crossfile"
)

// MaxIR is the size of the largest IR that an object keeps, and of all that is imported into one.
const MaxIR = 32 << 20

// A Record describes how an object was compiled.
type Record struct {
	crossfile.Summary
	Maker string // tells one build of weft, and one version of clang, from another
	Name  string // of the source, without its folder
	Job   clangjob.Job
	Settings
	Gains []uint32 // a digest of each change to a loop
	Size  int      // of the IR
}

// Settings are what weft's own flags have said to a compilation. None names a file or a program, which a link must not
// take from an object.
type Settings struct {
	Target                                string
	Disable, Skip                         []string
	StopAt                                string
	Tile                                  []int64
	NoCostModel, StripDebug, StripReassoc bool
	Sample                                bool
}

// The section holds the compressed IR, the record as JSON, and a trailer: their two lengths, the checksum and the magic.
const (
	magic       = "weft.ir\x01"
	trailerSize = 12 + len(magic)
)

var errNoRoom = errors.New("the object is not laid out as clang's are")

// Embed returns the object with a section for the record and the front end's IR.
func Embed(object []byte, r Record, ir []byte) ([]byte, error) {
	head, body := withoutFolder(ir)
	r.Size = len(head) + len(body)
	var section bytes.Buffer
	compressor, _ := flate.NewWriter(&section, flate.BestSpeed) // the level is valid
	_, err := io.Copy(compressor, io.MultiReader(bytes.NewReader(head), bytes.NewReader(body)))
	text, textErr := json.Marshal(r)
	if err := errors.Join(err, compressor.Close(), textErr); err != nil {
		return nil, err
	}
	out, ok := withLastSection(object, section.Len()+len(text)+trailerSize)
	if !ok {
		return nil, errNoRoom
	}
	out = append(append(out, section.Bytes()...), text...)
	out = order.AppendUint32(order.AppendUint32(out, uint32(section.Len())), uint32(len(text)))
	return append(order.AppendUint32(out, crc32.ChecksumIEEE(out)), magic...), nil
}

var order = binary.LittleEndian

// withoutFolder drops the source's path from the start of the IR. An object names only the file, and so is the same
// wherever it is built.
func withoutFolder(ir []byte) (head, body []byte) {
	const start = `source_filename = "`
	_, rest, ok := bytes.Cut(ir, []byte(start))
	name, body, closed := bytes.Cut(rest, []byte("\"\n"))
	if !ok || !closed {
		return nil, ir
	}
	return []byte(start + path.Base(string(name)) + "\"\n"), body
}

// parts finds the contents of the section, if an object ends with one.
func parts(object []byte) (compressed, text []byte) {
	end := len(object) - trailerSize
	if end < 0 || !bytes.HasSuffix(object, []byte(magic)) {
		return nil, nil
	}
	middle := end - int(order.Uint32(object[end+4:]))
	start := middle - int(order.Uint32(object[end:]))
	if start < 0 {
		return nil, nil
	}
	return object[start:middle], object[middle:end]
}

// read returns the record of an object, or nil. It does not look at the checksum.
func read(object []byte) *Record {
	var r Record
	if _, text := parts(object); text == nil || json.Unmarshal(text, &r) != nil {
		return nil
	}
	return &r
}

func isIntact(object []byte) bool {
	sum := len(object) - len(magic) - 4
	return crc32.ChecksumIEEE(object[:sum]) == order.Uint32(object[sum:])
}

// IR returns the front end's IR for an object that has a record.
func (o *Object) IR() ([]byte, error) {
	compressed, _ := parts(o.Data)
	return io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(compressed)), MaxIR))
}
