package probes

import (
	"net"
	"net/netip"
	"os"
	"os/user"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sandpaper/internal/evidence"
	"sandpaper/internal/plain"
)

// Limits on stored text, in bytes.
const (
	maxLabel   = 120 // a version, a kernel's release, an errno
	maxNote    = 400
	maxReading = 800 // that of all layers together is the longest
)

// distinctive is the length from which an identifier is looked for even at the
// end of another word, such as a terminal's colour code.
const distinctive = 8

// An identifier is a text that would single out the host or its user.
type identifier struct{ text, mark string }

// A scrubber makes free text fit to publish: without the host's identifiers, in
// printable ASCII, and short. Its identifiers are sorted longest first.
type scrubber []identifier

// newScrubber leaves out identifiers that are one of the public words, which the
// rows hold anyway, or that every system has.
func newScrubber(identifiers []identifier, public ...string) scrubber {
	public = append(public, "root", "nobody", "user", "host", "localhost", "(none)", "sandbox", "sandpaper", "/tmp")
	var s scrubber
	for _, id := range identifiers {
		if id.text = plain.Squeeze(id.text); len(id.text) > 1 && !slices.Contains(public, id.text) {
			s = append(s, id)
		}
	}
	slices.SortStableFunc(s, func(a, b identifier) int { return len(b.text) - len(a.text) })
	return s
}

// identifiers lists what it can: a value that cannot be read here is left out.
func (m machine) identifiers(probePath string) []identifier {
	var found []identifier
	add := func(mark string, texts ...string) {
		for _, text := range texts {
			found = append(found, identifier{text, mark})
		}
	}
	addPath := func(mark, path string) {
		if filepath.IsAbs(path) {
			resolved, _ := filepath.EvalSymlinks(path)
			add(mark, filepath.Clean(path), resolved)
		}
	}
	for _, name := range []string{m.text("proc/sys/kernel/hostname"), m.text("etc/hostname")} {
		short, _, _ := strings.Cut(name, ".")
		add("[hostname]", name, short)
	}
	// What follows the version may name a private build.
	if release := m.text("proc/sys/kernel/osrelease"); kernelVersion.MatchString(release) {
		add(kernelVersion.FindString(release), release)
	}
	bootID := m.text("proc/sys/kernel/random/boot_id")
	add("[boot-id]", bootID, strings.ReplaceAll(bootID, "-", ""))
	add("[machine-id]", m.text("etc/machine-id"))

	add("[user]", os.Getenv("USER"), os.Getenv("LOGNAME"), os.Getenv("SUDO_USER"))
	addPath("[home]", os.Getenv("HOME"))
	for _, uid := range []string{strconv.Itoa(os.Getuid()), os.Getenv("SUDO_UID")} {
		if account, err := user.LookupId(uid); err == nil {
			add("[user]", account.Username)
			addPath("[home]", account.HomeDir)
		}
	}
	workDir, _ := os.Getwd()
	addPath("[cwd]", workDir)
	addPath("[tmp]", os.TempDir())
	addPath("[sandprobe]", probePath)

	addresses, _ := net.InterfaceAddrs()
	for _, address := range addresses {
		if network, ok := address.(*net.IPNet); ok && !network.IP.IsLoopback() {
			add(addressMark, network.IP.String())
		}
	}
	return found
}

const addressMark = "[address]"

var (
	kernelVersion = regexp.MustCompile(`^\d+\.\d+(\.\d+)?`)
	sitePath      = regexp.MustCompile(`(/tmp|\[tmp\])/sandpaper-\w+`)
	homePath      = regexp.MustCompile(`/home/[^/\s:"']+`)
	macAddress    = regexp.MustCompile(`\b[[:xdigit:]]{2}(:[[:xdigit:]]{2}){5}\b`)
	addressLike   = regexp.MustCompile(`\b\d+(\.\d+){3}\b|\b[[:xdigit:]]{1,4}(:[[:xdigit:]]{0,4}){2,7}\b`)
)

// rows scrubs every free text of fresh rows but the engine's version, which was
// scrubbed before it became part of each source.
func (s scrubber) rows(set *evidence.Set) {
	for origin := range set.Origins() {
		origin.Note = s.prose(origin.Note, maxNote)
	}
	for i := range set.Hosts {
		host := &set.Hosts[i]
		host.Kernel, host.Distribution = s.label(host.Kernel), s.label(host.Distribution)
	}
	for i := range set.Guests {
		set.Guests[i].Kernel = s.label(set.Guests[i].Kernel)
	}
	for i := range set.Identities {
		set.Identities[i].Kernel = s.label(set.Identities[i].Kernel)
	}
	for i := range set.Deployments {
		set.Deployments[i].Configuration = s.prose(set.Deployments[i].Configuration, maxReading)
	}
	for i := range set.Programs {
		set.Programs[i].Name, set.Programs[i].Version = s.label(set.Programs[i].Name), s.label(set.Programs[i].Version)
	}
	for i := range set.Retries {
		set.Retries[i].Errno = s.label(set.Retries[i].Errno)
	}
	for i := range set.Calls {
		set.Calls[i].Errno = s.label(set.Calls[i].Errno)
	}
	for i := range set.Traces {
		set.Traces[i].Target = s.label(set.Traces[i].Target)
	}
	for i := range set.Threads {
		set.Threads[i].Group = s.prose(set.Threads[i].Group, maxReading)
	}
	for i := range set.Postures {
		set.Postures[i].Reading = s.prose(set.Postures[i].Reading, maxReading)
	}
	for i := range set.Trials {
		set.Trials[i].Reading = s.prose(set.Trials[i].Reading, maxReading)
	}
}

// label is for a name or a version, in which four numbers are not an address.
func (s scrubber) label(text string) string { return fit(s.redact(text), maxLabel) }

// prose also hides the addresses of other machines.
func (s scrubber) prose(text string, limit int) string {
	text = macAddress.ReplaceAllString(s.redact(text), addressMark)
	return fit(addressLike.ReplaceAllStringFunc(text, func(word string) string {
		trimmed := strings.TrimRight(word, ":")
		if address, err := netip.ParseAddr(trimmed); err == nil && !address.IsLoopback() && !address.IsUnspecified() {
			return addressMark + word[len(trimmed):]
		}
		return word
	}), limit)
}

func (s scrubber) redact(text string) string {
	text = plain.Squeeze(text)
	inWord := func(i int) bool {
		return i >= 0 && i < len(text) && ('0' <= text[i] && text[i] <= '9' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z')
	}
	var shown strings.Builder
	for i := 0; i < len(text); {
		n := slices.IndexFunc(s, func(id identifier) bool {
			return strings.HasPrefix(text[i:], id.text) && !inWord(i+len(id.text)) && (!inWord(i-1) || len(id.text) >= distinctive)
		})
		if n < 0 {
			shown.WriteByte(text[i])
			i++
			continue
		}
		shown.WriteString(s[n].mark)
		i += len(s[n].text)
	}
	return homePath.ReplaceAllString(sitePath.ReplaceAllString(shown.String(), "[tmp]"), "[home]")
}

// fit escapes what is not ASCII, for which the paper may have no font. It cuts
// from the middle, since an error starts with what failed and ends with why.
func fit(text string, limit int) string {
	const gap = " ... "
	var escaped strings.Builder
	for _, r := range text {
		if r <= '~' {
			escaped.WriteRune(r)
		} else {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	if text = escaped.String(); len(text) <= limit {
		return text
	}
	half := (limit - len(gap)) / 2
	return text[:half] + gap + text[len(text)-half:]
}
