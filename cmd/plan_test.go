//go:build unix

package cmd_test

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"fwkit/fwimage"
	"fwkit/internal/firmware"
	"fwkit/internal/offer"
	"fwkit/internal/source"
	"fwkit/internal/testkit/chip"
	"fwkit/internal/testkit/judge"
	"fwkit/internal/testkit/mirror"
	"fwkit/internal/testkit/testimage"
)

var (
	plannedCommand = regexp.MustCompile(`^      (\S.*)`)
	plannedRestart = regexp.MustCompile(`^ ?\d+\. (Power off|Reboot) the machine`)
	askedToConfirm = regexp.MustCompile(`add (--confirm \w+|--yes)`)
	driverOption   = regexp.MustCompile(`sh -c 'echo options .*`)
	allowedNames   = regexp.MustCompile(`--allow (\S+)`)
)

func (r *rig) typed(line string) (output string, code int) {
	command := exec.Command(judge.Program(r, "sh"), "-c", strings.TrimPrefix(line, "sudo "))
	command.Dir = r.dir
	command.Env = r.env
	printed, _ := command.CombinedOutput()
	return string(printed), command.ProcessState.ExitCode()
}

// followPlan runs `fwkit plan` and does what it prints, word for word, saying yes to each question.
// It stops before the steps for a failed trial, and returns those.
func (r *rig) followPlan(arguments string) (otherwise string) {
	r.Helper()
	burns := r.burns()
	requests := r.mirror.Requests()
	plan, code := r.typed("fwkit plan " + arguments)
	if code != 0 || r.burns() != burns || r.mirror.Requests() != requests {
		r.Fatalf("the plan exits %d, or has burnt or downloaded something:\n%s", code, plan)
	}
	r.Log(plan)
	_, steps, _ := strings.Cut(plan, "\nSteps")
	steps, otherwise, _ = strings.Cut(steps, "\nOnly if")
	r.followSteps(steps)
	return otherwise
}

func (r *rig) followSteps(steps string) {
	r.Helper()
	for line := range strings.Lines(steps) {
		if command := plannedCommand.FindStringSubmatch(line); command != nil && !strings.Contains(line, "ethtool") {
			r.mustNeedEachAllow(command[1])
			r.typeAndConfirm(command[1])
		} else if plannedRestart.MatchString(line) {
			r.card.PowerCycle()
		}
	}
}

func (r *rig) typeAndConfirm(line string) {
	r.Helper()
	output, code := r.typed(line)
	if answer := askedToConfirm.FindStringSubmatch(output); answer != nil && code == 3 {
		output, code = r.typed(line + " " + answer[1])
	}
	// A plan cannot know that the model will not run a made-up download. The refusal says what to do then.
	if code == 3 && strings.Contains(output, "mstconfig may store it") {
		r.card.PowerCycle()
		output, code = r.typed(line + " --yes")
	} else if option := driverOption.FindString(output); code == 3 && option != "" {
		output, code = r.typed(option)
	}
	if code != 0 {
		r.Fatalf("%s: exit %d:\n%s", line, code, output)
	}
}

// mustNeedEachAllow checks that a command allows nothing that the gate does not ask for.
func (r *rig) mustNeedEachAllow(line string) {
	r.Helper()
	allowed := allowedNames.FindStringSubmatch(line)
	if allowed == nil {
		return
	}
	verdict, _ := r.typed(line + " --dry-run --format json")
	for name := range strings.SplitSeq(allowed[1], ",") {
		if !strings.Contains(verdict, `"check": "`+name+`"`) {
			r.Errorf("%s: the gate does not ask for %s", line, name)
		}
	}
}

func (r *rig) booted() *firmware.Firmware { return firmware.OfImage("the card", r.card.Image()) }

// mustHaveReached checks that a new plan from the card itself finds nothing left to do.
func (r *rig) mustHaveReached(goal string) {
	r.Helper()
	plan, _ := r.typed("fwkit plan --format json --want " + goal)
	r.says(plan, `"status": "has"`, `!"command": "fwkit`, "!modprobe.d")
}

// fromStickerAndCard runs a journey twice: with a plan from the name alone, and with one from the card.
func fromStickerAndCard(t *testing.T, sticker string, journey func(t *testing.T, subject string)) {
	t.Run("sticker", func(t *testing.T) { journey(t, sticker) })
	t.Run("card", func(t *testing.T) { journey(t, "-d "+device) })
}

func TestPlanTakesAnMCX314AToInfiniBand(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		fromStickerAndCard(t, "MCX314A-BCCT", func(t *testing.T, subject string) {
			r := rigOf(t, release, mirror.Spec("MCX314A-BCCT"))
			r.mustBootAs("Ethernet Ethernet")
			r.followPlan(subject + " --want infiniband")
			r.mustHold(onCard(mirror.Spec("MCX354A-FCCT")))
			r.mustHaveReached("infiniband")
			r.mustBootAs("InfiniBand InfiniBand")
		})
	})
}

// Nobody has published the MCX314A's settings, so its pins may well differ from the MCX354A's.
func TestPlanAllowsOtherWiringOnceTheCardShowsIt(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		ownPins := strings.Replace(string(mirror.Spec("MCX314A-BCCT").INI), "0x04d042fe", "0x04d042ff", 1)
		r := rigOf(t, release, testimage.OfINI([]byte(ownPins)))
		plan, _ := r.typed("fwkit plan --want infiniband")
		r.says(plan, "--allow psid-change,wiring\n")
		r.followPlan("--want infiniband")
		r.mustBootAs("InfiniBand InfiniBand")
	})
}

func TestPlanTakesAVPICardToEthernet(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		fromStickerAndCard(t, "MCX354A-FCBT", func(t *testing.T, subject string) {
			r := rigOf(t, release, mirror.Spec("MCX354A-FCBT"))
			r.card.Store(t, "NUM_OF_VFS=4") // The model does not run this image, so the area must show its format.
			r.mustBootAs("InfiniBand InfiniBand")
			r.followPlan(subject + " --want ethernet")
			r.mustHaveReached("ethernet")
			r.mustBootAs("Ethernet Ethernet")
			if r.burns() != 0 || r.card.Locked() {
				t.Errorf("the card was burnt %d times, and its lock is %t", r.burns(), r.card.Locked())
			}
		})
	})
}

func TestPlanUsesTheDriverWhenOnlyMstconfigIsTooNew(t *testing.T) {
	r := rigOf(t, chip.Debian12, mirror.Spec("MCX354A-FCBT"))
	r.card.UseMstconfig(t, chip.Debian13)
	r.followPlan("--want ethernet")
	r.mustBootAs("Ethernet Ethernet")
}

func TestPlanGivesAnHP544Plus56GbE(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		fromStickerAndCard(t, "764285-B21", func(t *testing.T, subject string) {
			hp := testimage.OfOtherBuild(mirror.Spec("764285-B21").INI)
			hp.Version = fwimage.Version{Major: 2, Minor: 42, Subminor: 5700}
			r := rigOf(t, release, hp)
			if offer.ByRules(r.booted()).Meets(offer.Ethernet56) == offer.Yes {
				t.Fatal("the card has 56GbE from the start")
			}
			r.followPlan(subject + " --want 56gbe")
			after := r.booted()
			if offer.ByRules(after).Meets(offer.Ethernet56) != offer.Yes || after.PSID() != hp.PSID ||
				after.Version().String() != "2.42.5700" {
				t.Errorf("the card holds %+v", source.Summarize(after))
			}
			r.mustHaveReached("56gbe")
			r.mustBootAs("Ethernet Ethernet")
		})
	})
}

func TestPlanUpdatesAnOldMCX311A(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		fromStickerAndCard(t, "cx311a-xcat", func(t *testing.T, subject string) {
			old := mirror.Spec("MCX311A-XCAT")
			old.Version = fwimage.Version{Major: 2, Minor: 33, Subminor: 5220}
			old.Code = [][]byte{[]byte("an older release")}
			r := rigOf(t, release, old)
			r.card.Set("CHIP_NO_SETTINGS=1")
			r.followPlan(subject + " --want latest")
			r.mustHold(onCard(mirror.Spec("MCX311A-XCAT")))
			if running := r.card.Running(); running != "2.42.5000" {
				t.Errorf("the card runs %s", running)
			}
			r.mustHaveReached("latest")
		})
	})
}

func TestPlanLeadsTheDellThroughItsTrials(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		fromStickerAndCard(t, "03CYRK", func(t *testing.T, subject string) {
			dell := testimage.OfOtherBuild(boardSpec("dell-mcx384a").INI)
			dell.Version = boardSpec("dell-mcx384a").Version
			r := rigOf(t, release, dell)
			r.pullCables()
			mustHave := func(key string, want uint32) {
				t.Helper()
				if got, _ := r.booted().View.Read(key); got.Value != want || r.booted().PSID() != stockPSID {
					t.Errorf("%s is %d on %s, want %d", key, got.Value, r.booted().PSID(), want)
				}
			}
			secondTrial := r.followPlan(subject + " --want infiniband")
			mustHave("ref_clk_to_use", 1)
			mustHave("port_swap_en", 0)
			r.mustBootAs("InfiniBand InfiniBand")

			plan, _ := r.typed("fwkit plan --want infiniband")
			r.says(plan, "Dell MCX384A", "after a cross-flash", "dell-mcx384a-wiring", "!--profile dell-mcx384a-clock")
			r.followSteps(secondTrial)
			mustHave("port_swap_en", 1)
			plan, _ = r.typed("fwkit plan --want infiniband")
			r.says(plan, "all trials", "!fwkit flash")
		})
	})
}

func TestPlanBetweenABurnAndThePowerCycle(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := rigOf(t, release, mirror.Spec("MCX314A-BCCT"))
		plan, _ := r.typed("fwkit plan --want infiniband")
		untilBurnt, _, _ := strings.Cut(plan, "Store the setting")
		r.followSteps(untilBurnt)
		plan, _ = r.typed("fwkit plan --want infiniband")
		r.says(plan, "Power off", "!fwkit flash")
	})
}

func TestPlanReachesSeveralGoalsWithOneBurn(t *testing.T) {
	onBothReleases(t, func(t *testing.T, release chip.Release) {
		r := rigOf(t, release, mirror.Spec("MCX314A-BCCT"))
		r.mirror.Put("MCX354A-FCCT", mirror.Zip(mirror.Runnable(t, "MCX354A-FCCT").Bytes()))
		r.card.SetImage(withCardIdentity(mirror.Runnable(t, "MCX314A-BCCT")))
		r.followPlan("--want infiniband,ethernet,56gbe,optics,sriov,no-rom,latest")
		r.mustBootAs("InfiniBand Ethernet")
		r.write(cardInSysfs+"virtfn0", nil) // The emulated driver makes none.
		plan, _ := r.typed("fwkit plan --want infiniband,ethernet,56gbe,optics,sriov,no-rom,latest")
		if strings.Count(plan, "  has it  ") != 7 || r.burns() != 1 {
			t.Errorf("after %d burns:\n%s", r.burns(), plan)
		}
	})
}
