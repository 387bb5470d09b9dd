package wasteful

import (
	"slices"
	"strings"
)

// In these texts, VALUE stands for the type of an element.
const fortranHelpers = `subroutine fill(values, salt)
  VALUE, intent(out) :: values(:)
  integer, intent(in) :: salt
  integer :: i
  do i = 1, size(values)
    values(i) = mod(i * salt + 1, 101)
  end do
end subroutine

subroutine report(label, values, n, step)
  character(*), intent(in) :: label
  integer, intent(in) :: n, step
  VALUE, intent(in) :: values(n)
  integer :: i, checksum
  checksum = 0
  do i = 1, n
    checksum = checksum + (mod(i, 7) + 1) * int(values(i))
  end do
  print *, label, step, checksum
end subroutine

subroutine checkpoint(saved, step, mode, every)
  VALUE, intent(in) :: saved(:)
  integer, intent(in) :: step, mode, every
  if (iand(mode, 1) == 0 .or. mod(step, every) /= every - 1) return
  call report('checkpoint', saved, size(saved), step)
end subroutine
`

const fortranMain = `program app
  implicit none
  integer :: numbers(3), i
  character(16) :: word
  do i = 1, 3
    call get_command_argument(i, word)
    read (word, *) numbers(i)
  end do
  call simulate(numbers(1), numbers(2), numbers(3))
end program
`

func fortranKernel(k *kernel) string {
	shape := either(k.assumedShape, "(:)", "(n)")
	declarations := line("integer, intent(in) :: n, step\nVALUE, intent(inout) :: dst%s", shape) +
		all(k.inputNames(), func(name string) string { return line("VALUE, intent(in) :: %s%s", name, shape) })
	clauses := either(k.implicitMaps, "", k.mapClauses(either(k.assumedShape, "%s", "%s(1:n)")))
	loop := line("integer :: i\n!$omp target teams distribute parallel do%s\ndo i = 1, n", clauses) +
		line("  dst(i) = mod(int(%s), 1009)\nend do", k.sum("%s(i)", "%s(mod(i, n) + 1)"))
	dummies := strings.Join(append([]string{"dst"}, k.inputNames()...), ", ")
	return line("\nsubroutine %s(%s, n, step)\n%send subroutine", k.name, dummies, indent(declarations+loop))
}

// fortranAction prints a statement without its conditions.
func fortranAction(s statement) string {
	switch s.action {
	case launch:
		arguments := all(s.kernel.arguments(), func(a *array) string { return a.name + ", " })
		return line("call %s(%sn, step)", s.kernel.name, arguments)
	case breakLoop:
		return "exit\n"
	case returnEarly:
		return "return\n"
	}
	name := s.array.name
	switch s.action {
	case readInLoop, readAlias:
		return line("checksum = 0\ndo i = 1, n\n  checksum = checksum + (mod(i, 5) + 1) * int(%s(i))\nend do",
			either(s.action == readAlias, "alias", name)) + line("print *, '%s', step, checksum", name)
	case readInCallee:
		return line("call report('%[1]s', %[1]s, n, step)", name)
	case readIfCalleeAgrees:
		return line("call checkpoint(%s, step, mode, %d)", name, max(s.every, 1))
	case readElement:
		return line("print *, '%[1]s', step, int(%[1]s(n / 2))", name)
	case writeWhole:
		return line("call fill(%s, step + 20)", name)
	case writePart:
		return line("%s(n / 4:n / 2) = 300 + step", name)
	default:
		return line("%s(mod(step, n) + 1) = 200 + step", name)
	}
}

func fortranStatement(s statement) string {
	body := fortranAction(s)
	conditions := s.conditions("iand(mode, %d) /= 0", "iand(mode, %d) == 0", "mod(step, %d) == %d")
	condition := strings.Join(conditions, " .and. ")
	switch {
	case condition == "" || s.action == readIfCalleeAgrees:
		return body
	case s.oneLine && strings.Count(body, "\n") == 1:
		return "if (" + condition + ") " + body
	}
	return line("if (%s) then\n%send if", condition, indent(body))
}

func writeFortran(m model) map[string]string {
	var aliased *array
	if i := slices.IndexFunc(m.loop, func(s statement) bool { return s.action == readAlias }); i >= 0 {
		aliased = m.loop[i].array
	}
	declare := func(a *array) string {
		return line("VALUE, allocatable%s :: %s(:)", either(a == aliased, ", target", ""), a.name)
	}
	allocate := func(a *array) string { return line("allocate(%[1]s(n))\ncall fill(%[1]s, %d)", a.name, m.salt(a)) }
	declarations := "use fields\nuse kernels\nimplicit none\ninteger, intent(in) :: n, steps, mode\n" +
		"integer :: step, i, checksum\n" + all(m.with(local), declare)
	procedures, start := fortranHelpers, all(m.arrays, allocate)
	if m.setup {
		body := "integer, intent(in) :: n\n" + all(m.with(global), allocate)
		procedures += line("\nsubroutine setup(n)\n%send subroutine", indent(body))
		start = "call setup(n)\n" + all(m.with(local), allocate)
	}
	if aliased != nil {
		declarations += "VALUE, pointer :: alias(:)\n"
		start += line("alias => %s", aliased.name)
	}
	steps := line("do step = 0, steps - 1\n%send do", indent(all(m.loop, fortranStatement))) +
		all(m.after, fortranStatement)
	end := all(m.arrays, func(a *array) string { return line("deallocate(%s)", a.name) })
	simulate := line("subroutine simulate(n, steps, mode)\n%send subroutine\n",
		indent(declarations+"\n"+start+"\n"+steps+"\n"+end))
	module := func(name, variables, procedures string) string {
		return line("module %s\n%scontains\n%send module",
			name, indent("implicit none\n"+variables), indent(procedures))
	}
	typed := strings.NewReplacer("VALUE", either(m.integers, "integer", "real(8)")).Replace
	return map[string]string{
		"fields.f90":  typed(module("fields", all(m.with(global), declare), procedures)),
		"kernels.f90": typed(module("kernels", "", all(m.kernels, fortranKernel))),
		"main.f90":    typed(simulate + fortranMain),
	}
}
