package main

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

var isLicence = regexp.MustCompile(`(?i)^(licen[cs]e|unlicense|copying|notice|patents)([.-]|$)`).MatchString

// ownDocuments returns the project's licences and README.
func ownDocuments(root string) ([]member, error) {
	documents, err := gather(root, "", 0o644, func(name string) bool { return isLicence(name) || name == "README.md" })
	if err == nil && !slices.ContainsFunc(documents, func(m member) bool { return isLicence(m.name) }) {
		return nil, fmt.Errorf("%s has no LICENSE: run this from the root of the checkout", root)
	}
	return documents, err
}

// licences returns those of Go and of each module that is compiled into the target's programs.
func (t target) licences() ([]member, error) {
	goroot, err := t.goTool("env", "GOROOT")
	if err != nil {
		return nil, err
	}
	const format = `{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}`
	modules, err := t.goTool(append([]string{"list", "-deps", "-f", format}, t.commands()...)...)
	if err != nil {
		return nil, err
	}
	var licences []member
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(modules+"\ngo "+goroot, "\n"))) {
		module, dir, _ := strings.Cut(line, " ")
		found, err := gather(dir, path.Join("licenses", module), 0o644, isLicence)
		if err != nil {
			return nil, err
		}
		if found == nil {
			return nil, fmt.Errorf("%s has no licence file in %s, so it cannot be shipped", module, dir)
		}
		licences = append(licences, found...)
	}
	return licences, nil
}
