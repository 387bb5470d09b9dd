package model

// MapType says how a construct maps something. Only libomptel-names.so sees that; without it, it is 0.
type MapType uint32

// The bits that the analyses read. They are libomptarget's, but for the last two. The
// recorder sets a further one in every known type, since alloc has no bit of its own.
const (
	MapTo          MapType = 0x1
	MapFrom        MapType = 0x2
	MapAlways      MapType = 0x4
	MapDelete      MapType = 0x8
	MapPointee     MapType = 0x10  // it is reached through a pointer that is mapped too
	MapArgument    MapType = 0x20  // the kernel is given it
	MapReturnParam MapType = 0x40  // the program gets its address on the device, as by use_device_ptr
	MapPrivate     MapType = 0x80  // firstprivate
	MapLiteral     MapType = 0x100 // with MapPointee: a lambda has captured it
	MapImplicit    MapType = 0x200
	MapPresent     MapType = 0x1000
	MapMember      MapType = 1 << 17 // it is a part of an earlier item
	MapStrided     MapType = 1 << 18 // the item has no true size
)

// Has reports whether any of the bits is set.
func (t MapType) Has(bits MapType) bool { return t&bits != 0 }

// Item is one thing that a construct maps or names, whether or not that makes an operation.
// One with MapReturnParam and no address says that the program has called omp_get_mapped_ptr.
type Item struct {
	Host, Bytes uint64 // a pointer has no bytes
	Type        MapType
	Variable    string
}
