package phrase

// What only the admin can mend.
var (
	ClientRefused  = say1[string]("{server} refuses this assistant's own credentials, so I can't renew your access.")
	OnlyAdminHelps = say1[string]("Only the admin can mend that, and “bot doctor {name}” says how. " +
		"You won't have to sign in again.")
	StatusClientRefused = say("not usable now, since it refuses this assistant's own credentials.")
)
