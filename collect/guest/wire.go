// Package guest is what runs inside a sandbox, and the format of its replies.
//
// It only observes. It must not import net or os/user, even indirectly: with cgo
// on they would make sandprobe a dynamic program, which an empty root cannot run.
package guest

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"strings"

	"sandpaper/internal/plain"
)

// A message travels as one line: a marker, JSON in base 64, and a checksum. So it
// survives a terminal's line ends, and stands out among an engine's own output.
const (
	marker   = "@sandprobe1:"
	maxLine  = 2 << 20 // bytes in one line
	maxNoise = 4 << 20 // bytes of other output before a message
)

// A Request asks the resident probe to run sandprobe with Args, or to exit.
type Request struct {
	ID   int
	Args []string `json:",omitempty"`
	Exit bool     `json:",omitempty"`
}

// A Response answers the Request with the same ID.
type Response struct {
	ID     int
	Output []byte `json:",omitempty"`
	Error  string `json:",omitempty"`
}

// GreetingID marks the Response that the resident probe sends, unasked, once it is ready.
const GreetingID = 0

// Write sends one message.
func Write(w io.Writer, message any) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(w, "\n%s%s:%s\n", marker, base64.RawURLEncoding.EncodeToString(body), checksum(body))
	return err
}

func checksum(body []byte) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE(body)) }

// A Reader picks messages out of a stream.
type Reader struct {
	lines *bufio.Scanner
	noise io.Writer
}

// NewReader returns a Reader that copies every other line to noise.
func NewReader(r io.Reader, noise io.Writer) *Reader {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	return &Reader{lines, noise}
}

// Read decodes the next message, or returns io.EOF.
func (r *Reader) Read(message any) error {
	for skipped := 0; r.lines.Scan(); {
		line := r.lines.Bytes()
		if _, frame, found := bytes.Cut(line, []byte(marker)); found {
			return decode(string(bytes.TrimSpace(frame)), message)
		}
		if skipped += len(line) + 1; skipped > maxNoise {
			return fmt.Errorf("no message in %d bytes", maxNoise)
		}
		fmt.Fprintf(r.noise, "%s\n", line)
	}
	if err := r.lines.Err(); err != nil {
		return err
	}
	return io.EOF
}

func decode(frame string, message any) error {
	encoded, sum, _ := strings.Cut(frame, ":")
	body, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil || sum != checksum(body) {
		return errors.New("a message was cut short or damaged")
	}
	return json.Unmarshal(body, message)
}

// Decode reads the reply in what one run of sandprobe printed.
func Decode(output []byte, reply any) error {
	err := NewReader(bytes.NewReader(output), io.Discard).Read(reply)
	if errors.Is(err, io.EOF) {
		return fmt.Errorf("no reply from the probe in %q", plain.Squeeze(string(output[:min(len(output), 200)])))
	}
	return err
}
