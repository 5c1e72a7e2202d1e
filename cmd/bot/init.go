package main

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"valet/daemon/admin"
	"valet/daemon/admin/control"
	"valet/internal/config"
	"valet/internal/secret"
)

// initFlags are the answers to `bot init` as flags.
type initFlags struct {
	config.Answers
	servers                 []string
	telegramToken, modelKey string
}

func (f initFlags) answers() (answers config.Answers, err error) {
	answers = f.Answers
	answers.TelegramToken, answers.Model.APIKey = secret.New(f.telegramToken), secret.New(f.modelKey)
	// In the file, a relative path would start from the file's folder.
	if dir := answers.DataDir; dir != "" && !strings.ContainsAny(dir[:1], "~$") {
		if answers.DataDir, err = filepath.Abs(dir); err != nil {
			return answers, err
		}
	}
	answers.Servers, err = control.NewServers(f.servers)
	return answers, err
}

func (a *app) initCommand() *cobra.Command {
	var given initFlags
	var force, noStart bool
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a first configuration from a few questions or flags, then start and pair",
		Args:  cobra.NoArgs,
	}
	flags := cmd.Flags()
	flags.StringVar(&given.Name, "name", "", "the bot's `name`")
	flags.StringVar(&given.DataDir, "data-dir", "", "the `folder` for the database and its key")
	flags.StringArrayVar(&given.servers, "server", nil, "a server's `address`, or a preset; may be repeated")
	flags.StringSliceVar(&given.Allow, "allow", nil, "the `people` who may use the bot")
	flags.StringVar(&given.Phone, "phone", "", "the bot's own `number`, to link WhatsApp by a code")
	flags.StringVar(&given.telegramToken, "telegram-token", "", "use Telegram, with this `token` or '${VARIABLE}'")
	flags.StringVar(&given.Model.BaseURL, "model-url", "", "the `address` of a model's API")
	flags.StringVar(&given.Model.Name, "model", "", "the model's `name`")
	flags.StringVar(&given.modelKey, "model-key", "", "its API `key`, or '${VARIABLE}'")
	flags.Bool("defaults", false, "ask nothing, even with no other flag")
	flags.BoolVar(&force, "force", false, "replace the file, and keep the old one beside it")
	flags.BoolVar(&noStart, "no-start", false, "only write the file")

	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		bot, p := a.bot(cmd), printer{cmd.OutOrStdout()}
		if err := bot.CheckUnwritten(); err != nil && !force {
			return err
		}
		answers, err := given.answers()
		if flagsBesides(cmd, "config", "force", "no-start") == 0 {
			answers, err = control.Interview(cmd.Context(), cmd.InOrStdin(), p.out)
		}
		if err != nil {
			return err
		}
		kept, err := bot.Write(answers)
		if err != nil {
			return err
		}
		p.written(bot.File(), kept, answers)
		for _, setup := range bot.Setups(answers.Servers...) {
			p.setup(setup)
		}
		if noStart {
			p.line("Next: bot serve")
			return nil
		}
		p.line("Starting the bot. Ctrl-C stops it, and `bot serve` starts it again.")
		return a.serve(cmd, nil)
	}
	return cmd
}

func (p printer) written(file, kept string, answers config.Answers) {
	p.line("Wrote %s.", file)
	if kept != "" {
		p.line("The file that was there is now %s.", kept)
	}
	if len(answers.Allow) > 0 {
		p.line("Once the bot runs, the first message to send it is: /connect")
	} else if !answers.TelegramToken.IsZero() {
		p.line("Once the bot runs, `bot users invite` lets the first person in.")
	}
}

func (a *app) pairCommand() *cobra.Command {
	var phone string
	var relink bool
	cmd := reporting("pair", "Link a WhatsApp account to the running bot", printString,
		func(cmd *cobra.Command, _ []string) (admin.Welcome, error) {
			showCode := func(now admin.Pairing) error { return show(cmd, now, printString) }
			return a.bot(cmd).Pair(cmd.Context(), phone, relink, showCode)
		})
	cmd.Flags().StringVar(&phone, "phone", "", "the bot's own `number`, to type a code instead of scanning one")
	cmd.Flags().BoolVar(&relink, "relink", false, "first log out the account that is linked")
	return cmd
}
