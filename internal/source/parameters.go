package source

import (
	"bytes"
	"debug/dwarf"
	"debug/elf"
	"slices"
	"strings"
)

// flang tells the runtime no name for what it maps implicitly. But a kernel is a function with a parameter for each
// mapped variable, and the debug information has those: in the host's copy of the kernel, and in each device's.
// It keeps their order and not their numbers, and any of them may be missing, the more so in optimized code.

// Parameter is a variable that a Fortran kernel is given in mapped memory.
type Parameter struct {
	Name  string `json:"name"`
	Form  Form   `json:"form"`
	Bytes uint64 `json:"bytes,omitempty"` // if they are constant
}

// Form says how a variable is mapped.
type Form string

// The forms.
const (
	PlainArray  Form = "array"      // as one item
	Described   Form = "descriptor" // as a descriptor and its data
	DerivedType Form = "derived"    // in either way
)

// parametersOf returns a list of parameters from each copy of a kernel that has any, or nil unless flang compiled it.
func (m *module) parametersOf(kernel string) [][]Parameter {
	if m.parameters == nil {
		m.parameters = map[string][][]Parameter{}
		if m.debug.readParameters(m.parameters) {
			for _, device := range m.deviceImages() {
				(&debugInfo{image: device}).readParameters(m.parameters)
			}
		}
	}
	return m.parameters[kernel]
}

// deviceImages returns the images in the module whose debug information needs no relocation, as NVIDIA's does.
func (m *image) deviceImages() (images []*image) {
	for data := m.sectionData(".llvm.offloading"); ; data = data[len(elf.ELFMAG):] {
		at := bytes.Index(data, []byte(elf.ELFMAG))
		if at < 0 {
			return images
		}
		data = data[at:]
		if file, err := elf.NewFile(bytes.NewReader(data)); err == nil && file.Type == elf.ET_DYN {
			images = append(images, &image{File: file})
		}
	}
}

// readParameters adds the parameters of the kernels in flang's units, and reports whether there are such units.
func (d *debugInfo) readParameters(byKernel map[string][][]Parameter) (found bool) {
	if !d.load() {
		return false
	}
	for _, root := range d.roots {
		if !strings.Contains(stringOf(root.entry, dwarf.AttrProducer), "flang") {
			continue
		}
		found = true
		d.readNames(root, func(function *dwarf.Entry) {
			kernel := stringOf(function, dwarf.AttrName)
			if !kernelPattern.MatchString(kernel) {
				return
			}
			list := d.parameters(function)
			isKnown := slices.ContainsFunc(byKernel[kernel], func(k []Parameter) bool { return slices.Equal(k, list) })
			if list != nil && !isKnown {
				byKernel[kernel] = append(byKernel[kernel], list)
			}
		})
	}
	return found
}

func (d *debugInfo) parameters(function *dwarf.Entry) (list []Parameter) {
	for _, child := range d.childrenOf(function) {
		name := stringOf(child, dwarf.AttrName)
		if child.Tag != dwarf.TagFormalParameter || name == "" || child.Val(dwarf.AttrArtificial) != nil {
			continue
		}
		if form, size := d.formOf(d.typeOf(child)); form != "" {
			list = append(list, Parameter{cleaned(name), form, size})
		}
	}
	return list
}

// formOf returns no form for what flang may pass by value: a scalar, a string or a C pointer.
func (d *debugInfo) formOf(t *dwarf.Entry) (form Form, size uint64) {
	count := int64(1)
	isArray := t.Tag == dwarf.TagArrayType
	if isArray {
		if t.Val(dwarf.AttrDataLocation) != nil {
			return Described, 0
		}
		for _, dimension := range d.childrenOf(t) {
			extent, _ := dimension.Val(dwarf.AttrCount).(int64) // 0 unless it is a constant
			count *= max(0, extent)
		}
		t = d.typeOf(t)
	}
	each, _ := t.Val(dwarf.AttrByteSize).(int64)
	switch {
	case t.Tag == dwarf.TagStructType && !strings.HasPrefix(stringOf(t, dwarf.AttrName), "__builtin_"):
		return DerivedType, uint64(count * each)
	case t.Tag == dwarf.TagBaseType && isArray:
		return PlainArray, uint64(count * each)
	}
	return "", 0
}

// typeOf returns an empty entry for one without a type.
func (d *debugInfo) typeOf(entry *dwarf.Entry) *dwarf.Entry {
	if offset, found := entry.Val(dwarf.AttrType).(dwarf.Offset); found {
		return d.entryAt(offset)
	}
	return &dwarf.Entry{}
}

func (d *debugInfo) childrenOf(parent *dwarf.Entry) (children []*dwarf.Entry) {
	if !d.entryAt(parent.Offset).Children { // which leaves the reader at the first of them
		return nil
	}
	for child, _ := d.reader.Next(); child != nil && child.Tag != 0; child, _ = d.reader.Next() {
		children = append(children, child)
		d.reader.SkipChildren()
	}
	return children
}
