import lightning
import pytest
import randen
import torch
from lightning.pytorch.callbacks import ModelCheckpoint
from torch.utils.data import DataLoader
from torchdata.stateful_dataloader import StatefulDataLoader

from tests.long.training.job import (
    BATCH_SIZE,
    DATASET,
    EPOCHS,
    RUN,
    STEPS,
    STORED,
    WHOLE_RUN,
    WORLD_SIZE,
    barrier,
    batches,
    new_sampler,
)

pytestmark = pytest.mark.filterwarnings("ignore:::lightning")


class Model(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        self.weight, self.seen = torch.nn.Parameter(torch.zeros(())), []

    def training_step(self, batch):
        self.seen.append(batch.tolist())
        return self.weight * batch.sum()

    def configure_optimizers(self):
        return torch.optim.SGD(self.parameters(), lr=1)


class Validated(Model):
    def val_dataloader(self):
        return [0]

    def validation_step(self, batch):
        pass


def new_trainer(folder=None, saving=None, **options):
    """With a folder, it saves there as the options of ModelCheckpoint in `saving` say."""
    savers = [ModelCheckpoint(folder, "{step}", save_top_k=-1, **saving or {})] if folder else []
    return lightning.Trainer(
        accelerator="cpu",
        devices=WORLD_SIZE,
        callbacks=savers,
        enable_checkpointing=bool(folder),
        logger=False,
        enable_progress_bar=False,
        enable_model_summary=False,
        **options if "max_steps" in options else options | {"max_epochs": EPOCHS},
    )


def fit(guide, trainer, checkpoint=None, workers=0, kind=Model, **options):
    guide.fit(trainer, model := kind(), DATASET, checkpoint, num_workers=workers, **options)
    barrier()
    return model


EACH_STEP = {"every_n_train_steps": 1}
WAYS_TO_SAVE = {
    "after steps": (Model, EACH_STEP, {}, [2, STEPS, 8, 2 * STEPS - 1, 2 * STEPS]),
    "after epochs": (Model, {}, {}, [STEPS, 2 * STEPS]),
    "after validation": (Validated, {}, {"val_check_interval": 3}, [3, STEPS, 9, 2 * STEPS]),
    "after validated epochs": (Validated, {}, {}, [STEPS, 2 * STEPS]),
    "after validated steps": (Validated, EACH_STEP, {}, [STEPS, 8, 2 * STEPS]),
}


@pytest.mark.parametrize("limit", [{}, {"max_steps": EPOCHS * STEPS}], ids=["epochs", "steps"])
@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_a_run_resumes(guide, workers, folder, way, limit):
    kind, saving, options, stops = WAYS_TO_SAVE[way]
    whole = fit(guide, new_trainer(folder, saving, **options, **limit), None, workers, kind)
    assert whole.seen == WHOLE_RUN
    for step in stops:
        saved = folder / f"step={step}.ckpt"
        rest = fit(guide, new_trainer(**options, **limit), saved, workers, kind)
        assert rest.seen == WHOLE_RUN[step:], step
        assert rest.weight == whole.weight


@pytest.mark.parametrize("kind", [Model, Validated])
@pytest.mark.parametrize("first", [EACH_STEP, {}], ids=["steps", "epochs"])
@pytest.mark.parametrize("second", [EACH_STEP, {}], ids=["steps", "epochs"])
def test_a_resumed_run_resumes_from_each_of_its_checkpoints(guide, folder, kind, first, second):
    def run(checkpoint, *saving):
        trainer = new_trainer(*saving, max_steps=EPOCHS * STEPS)
        return fit(guide, trainer, checkpoint, kind=kind).seen

    run(None, folder / "first", first)
    run(folder / f"first/step={STEPS}.ckpt", folder / "second", second)
    checkpoints = sorted(folder.glob("second/*"))
    assert len(checkpoints) > 1
    for saved in checkpoints:
        assert run(saved) == WHOLE_RUN[torch.load(saved)["global_step"] :], saved


def test_a_run_that_reached_max_steps_goes_further(guide, folder):
    def go_further(step, **options):
        fit(guide, new_trainer(folder / str(step), max_steps=step))
        saved = folder / f"{step}/step={step}.ckpt"
        return fit(guide, new_trainer(max_steps=EPOCHS * STEPS), saved, **options).seen

    for step in 8, 2 * STEPS:
        assert go_further(step) == WHOLE_RUN[step:]
    with pytest.raises(randen.InvalidArgumentError, match=f"steps_per_epoch={STEPS}"):
        go_further(2)
    assert go_further(3, steps_per_epoch=STEPS) == WHOLE_RUN[3:]


@pytest.mark.parametrize("limit", [{}, {"max_steps": EPOCHS * 3}], ids=["epochs", "steps"])
@pytest.mark.parametrize("saving", [EACH_STEP, {}], ids=["steps", "epochs"])
def test_shortened_epochs_each_have_a_new_order(guide, workers, folder, saving, limit):
    def run(step=None, **options):
        saved, where = (folder / f"step={step}.ckpt", None) if step else (None, folder)
        trainer = new_trainer(where, saving, limit_train_batches=3, **limit)
        return fit(guide, trainer, saved, workers, **options).seen

    expected = [batch for epoch in range(EPOCHS) for batch in batches(epoch)[:3]]
    assert run() == expected
    if saving:
        assert run(4) == expected[4:]
    if saving or limit:
        with pytest.raises(randen.InvalidArgumentError, match="steps_per_epoch=N"):
            run(3)
    else:
        assert run(3) == expected[3:]
    assert run(3, steps_per_epoch=3) == expected[3:]


class Data(lightning.LightningDataModule):
    def train_dataloader(self):
        return randen.EpochLoader(RUN, DATASET, BATCH_SIZE)


@pytest.mark.parametrize("reloads", [0, 1])
def test_a_data_module_with_accumulated_gradients_resumes(folder, reloads):
    options = {"accumulate_grad_batches": 2, "reload_dataloaders_every_n_epochs": reloads}
    new_trainer(folder, EACH_STEP, **options).fit(model := Model(), Data())
    assert model.seen == WHOLE_RUN
    barrier()
    for step in 3, 4:
        new_trainer(**options).fit(model := Model(), Data(), ckpt_path=folder / f"step={step}.ckpt")
        assert model.seen == WHOLE_RUN[2 * step :]


def test_the_batch_size_can_change_only_between_epochs(guide, folder):
    fit(guide, new_trainer(folder / "steps", EACH_STEP))
    fit(guide, new_trainer(folder / "epochs"))

    def resume(name):
        loader = randen.EpochLoader(RUN, DATASET, 2 * BATCH_SIZE)
        new_trainer().fit(model := Model(), loader, ckpt_path=folder / name)
        return model.seen

    with pytest.raises(randen.InvalidArgumentError, match="resume from an epoch's end"):
        resume("steps/step=8.ckpt")
    expected = new_sampler(2 * BATCH_SIZE)
    expected.set_epoch(2)
    assert resume("epochs/step=12.ckpt") == resume("steps/step=12.ckpt") == list(expected)


def test_seed_everything_reaches_the_workers(monkeypatch):
    monkeypatch.setenv("PL_SEED_WORKERS", "1")

    def collate(_):
        worker = torch.utils.data.get_worker_info()
        return torch.tensor(int(torch.initial_seed() != worker.seed))

    loader = randen.EpochLoader(RUN, DATASET, BATCH_SIZE, num_workers=1, collate_fn=collate)
    new_trainer(max_steps=1).fit(model := Model(), loader)
    assert model.seen == [1]


@pytest.mark.parametrize("kind", [DataLoader, StatefulDataLoader])
@pytest.mark.parametrize("options", [{}, {"use_distributed_sampler": False}])
def test_a_sampler_is_refused_before_the_first_step(kind, options):
    with pytest.raises(randen.InvalidArgumentError, match=r"randen.EpochLoader\(session"):
        new_trainer(**options).fit(model := Model(), kind(DATASET, batch_sampler=new_sampler()))
    assert model.seen == []


def test_fabric_refuses_a_sampler():
    fabric = lightning.Fabric(accelerator="cpu", devices=1)
    loader = fabric.setup_dataloaders(DataLoader(DATASET, batch_sampler=new_sampler()))
    with pytest.raises(randen.InvalidArgumentError, match=r"randen.EpochLoader\(session"):
        next(iter(loader))


@pytest.mark.skipif(WORLD_SIZE > 1, reason="these are checkpoints of one process")
@pytest.mark.parametrize("stored", STORED["lightning"], ids=lambda stored: stored["name"])
def test_a_checkpoint_of_1_1_0_with_torchdata_resumes(guide, folder, stored):
    checkpoint = stored["checkpoint"] | {"state_dict": Model().state_dict()}
    torch.save(checkpoint, folder / "stored.ckpt")
    rest = fit(guide, new_trainer(), folder / "stored.ckpt")
    assert rest.seen == STORED["batches"][checkpoint["global_step"] :]
