package evidence

import (
	"sandpaper/internal/cell"
	"sandpaper/internal/method"
)

// Credit is a commit of the window that speaks of fuzzing.
type Credit struct {
	Engine    cell.Name `csv:"engine" row:"key"`
	Commit    cell.Hash `csv:"commit" row:"key"`
	Committed cell.Date `csv:"committed"`
	Credits   cell.Flag `csv:"credits"` // it says that a fuzzer found something
	Origin
}

// Policy is the seccomp filter that the source of a pinned engine gives one kind of thread.
// A policy that could not be read leaves one row, with no thread and a note.
type Policy struct {
	Subject   cell.Name `csv:"subject" row:"key"`
	Pin       string    `csv:"pin" row:"key,need,version"` // Pin.Value
	Thread    string    `csv:"thread" row:"key"`
	Action    string    `csv:"action" row:"lower"` // for the syscalls, under whatever conditions
	Syscalls  cell.List `csv:"syscalls"`
	Otherwise string    `csv:"otherwise" row:"lower"`
	Origin
}

// GuestKernel is the kernel that a product's source names for its guests.
type GuestKernel struct {
	Subject cell.Name `csv:"subject" row:"key"`
	Value   string    `csv:"value" row:"version"` // empty if it could not be read
	Origin
}

// Mention is a file of a product that names the part of its engine in which a flaw lies.
// A search that found none leaves a row with present no.
type Mention struct {
	Subject   cell.Name             `csv:"subject" row:"key"`
	ID        ID                    `csv:"id" row:"key"`
	Component string                `csv:"component" row:"need"`
	Path      string                `csv:"path" row:"key"`
	Present   cell.Maybe[cell.Flag] `csv:"present"` // unknown for a file that could not be read
	Origin
}

// Role says whose repository is meant, since a product and an engine may share a name.
type Role string

// The roles.
const (
	OfProduct Role = "product"
	OfEngine  Role = "engine"
)

// UnmarshalText accepts only the known words.
func (r *Role) UnmarshalText(text []byte) error { return cell.ParseWord(r, text, OfProduct, OfEngine) }

// Notice says whether a repository shows an ending, and since when it has without a break.
type Notice struct {
	Role    Role                  `csv:"role" row:"key"`
	Name    cell.Name             `csv:"name" row:"key"`
	Ending  method.Ending         `csv:"ending" row:"key"`
	Present cell.Flag             `csv:"present"`
	Since   cell.Maybe[cell.Date] `csv:"since"`
	Origin
}

var noticeTopics = map[Role]Topic{OfProduct: OnSource, OfEngine: OnUpkeep}

func (n Notice) topic() Topic { return noticeTopics[n.Role] }

func (n Notice) about() (subject, engine cell.Name) {
	if n.Role == OfProduct {
		return n.Name, ""
	}
	return "", n.Name
}
