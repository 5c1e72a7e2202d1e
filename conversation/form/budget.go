package form

// References let a few lines of schema describe an endless tree, so every use of a schema has a budget of steps.
// It grows with the schema and the input, which keeps the cost linear. A step is about one comparison, or a few
// bytes copied. Once it is spent, every field allows anything and every loop over the schema ends.
const (
	baseSteps       = 1 << 20
	stepsPerSchema  = 8   // For each byte of the schema.
	stepsPerInput   = 64  // For each byte of what is typed or checked.
	stepsForNode    = 16  // To describe one schema, or read one value.
	stepsToValidate = 48  // For the validator to apply one schema to one value.
	stepsToCompile  = 512 // For the validator to compile one keyword.
	stepsToRefuse   = 64  // To word a mistake.
)

var errTooIntricate = refuse("That takes too long to fit to this tool's schema: send fewer or simpler arguments.")

// spend reports whether the budget covers the steps.
func (s *schema) spend(steps int) bool {
	s.left -= steps
	return !s.spent()
}

func (s *schema) spent() bool { return s.left < 0 }

// outcome is err, unless the budget ran out on the way: neither a value nor a mistake can be trusted then.
func (s *schema) outcome(err error) error {
	if s.spent() {
		return errTooIntricate
	}
	return err
}
