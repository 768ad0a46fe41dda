"""The prediction services."""

import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from multiprocessing import active_children, get_context
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

from pydantic import Field
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.executors import SingleThreadedExecutor
from rclpy.task import Future

from kinodyn.api.predict import Prediction, predict, summarize
from kinodyn.errors import KinodynError
from kinodyn.formats.bag.messages import WORLD, PoseStatus, Session
from kinodyn.formats.bag.recording import samples_of
from kinodyn.prediction.errors import Status as Outcome
from kinodyn.prediction.surrogates.model import Fitted
from kinodyn.prediction.tasks import all_tasks
from kinodyn.sources.network import paced
from kinodyn_interfaces.srv import ListTasks, PredictMotion, PredictSummaries
from kinodyn_nodes.common.messages import ROS
from kinodyn_nodes.common.node import KinodynNode
from kinodyn_nodes.common.parameters import Settings
from kinodyn_nodes.common.prediction_messages import (
    arguments,
    columns,
    motion_response,
    summaries_response,
    task_message,
)
from kinodyn_nodes.common.spin import run
from kinodyn_nodes.common.topics import FORCES, POSES, SESSION, Topic

PREDICT = Topic("predict_motion", PredictMotion, "One whole motion, with its torques and contact forces.")
SUMMARIES = Topic("predict_summaries", PredictSummaries, "Effort, peak torques and duration of many candidates.")
TASKS = Topic("list_tasks", ListTasks, "The tasks, with their parameters and ranges.")

_QUICK_FRAMES, _MOST_WAITING = 1000, 32


class MotionPrediction(KinodynNode):
    """Answers from the surrogates at once. Slower requests go to other processes, and hold nobody up."""

    NAME = "motion_prediction"
    SERVES = (PREDICT, SUMMARIES, TASKS)
    PUBLISHES = (SESSION, POSES, FORCES)

    class Parameters(Settings):
        workers: int = Field(2, ge=1, le=64, description="Processes for corrections and solves.")
        models: tuple[Path, ...] = Field((), description="Fitted models to use instead of the shipped ones.")

    def __init__(self) -> None:
        super().__init__()
        self._models = {Fitted.load(path).task.name: path for path in self.settings.models}
        self._pool = self._new_pool()
        _warm_up()
        self.counts.update(answered=0, refused=0, waiting=0)
        self._session, self._poses, self._forces = map(self.publisher, self.PUBLISHES)
        self._shown: SimpleQueue[Prediction] = SimpleQueue()
        self.create_service(PREDICT.type, PREDICT.name, self._predict, callback_group=ReentrantCallbackGroup())
        self.serve(SUMMARIES, self._summarize)
        self.serve(TASKS, lambda *_: ListTasks.Response(tasks=[task_message(task) for task in all_tasks().values()]))
        self.in_background(self._show)

    def close(self) -> None:
        for worker in active_children():
            worker.kill()
        self._pool.shutdown(cancel_futures=True)

    def _new_pool(self) -> ProcessPoolExecutor:
        pool = ProcessPoolExecutor(self.settings.workers, get_context("spawn"), _warm_up)
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # the workers inherit it; `close` ends them
        for _ in range(self.settings.workers):
            pool.submit(int)
        signal.signal(signal.SIGINT, handler)
        return pool

    def _model(self, task: str) -> Path | None:
        return self._models.get(task.strip().lower().replace("_", "-"))

    async def _predict(self, request: PredictMotion.Request, _: object) -> PredictMotion.Response:
        try:
            given = arguments(request) | {"model": self._model(request.task)}
            frames = (given["steps"] or 2) / given["time_step"]
            quick = given["method"] != "solve" and given["refine"] == "none" and not frames > _QUICK_FRAMES
            prediction = predict(**given) if quick else await self._elsewhere(given)
        except KinodynError as error:
            self.counts["refused"] += 1
            return PredictMotion.Response(status=int(getattr(error, "status", Outcome.INVALID)), message=str(error))
        self.counts["answered"] += 1
        if request.show:
            self._shown.put(prediction)
        return motion_response(prediction)

    async def _elsewhere(self, given: dict[str, Any]) -> Prediction:
        if self.counts["waiting"] >= _MOST_WAITING:
            raise KinodynError(f"{_MOST_WAITING} slow requests are waiting; ask again later")
        done, pool = Future(executor=self.executor), self._pool
        self.counts["waiting"] += 1

        def finish(job: object) -> None:
            if not self.closing.is_set():
                done.set_result(job)
                self.executor.wake()

        try:
            pool.submit(predict, **given).add_done_callback(finish)
            return (await done).result()
        except BrokenExecutor:
            self._pool = self._new_pool() if pool is self._pool else self._pool
            raise KinodynError("a worker process died; ask again") from None
        finally:
            self.counts["waiting"] -= 1

    def _summarize(self, request: PredictSummaries.Request, _: object) -> PredictSummaries.Response:
        try:
            found = summarize(
                request.task,
                columns(request),
                method=request.method or "gp",
                extrapolate=request.extrapolate,
                model=self._model(request.task),
            )
        except KinodynError as error:
            return PredictSummaries.Response(status=int(Outcome.INVALID), message=str(error))
        return summaries_response(found)

    def _show(self) -> None:
        """Play each motion that was asked to be shown, for the visualizer."""
        while not self.closing.is_set():
            try:
                result = self._shown.get(timeout=0.1).result
            except Empty:
                continue
            session = Session(result.body.mass, sex=result.body.sex, scene=result.scene.to_yaml())
            self._session.publish(ROS.session(ROS.header(0, WORLD), session))
            self.closing.wait(0.2)
            self._play(result, self.get_clock().now().nanoseconds)

    def _play(self, result: Any, now: int) -> None:
        samples: Iterator = paced(((each.time, each) for each in samples_of(result.motion)), self.closing)
        earlier = []
        for sample in samples:
            sample.stamp, sample.stream = sample.stamp + now, now
            self._poses.publish(ROS.poses(sample, WORLD))
            earlier.append(sample)
            while earlier and (sample.status == PoseStatus.END or len(earlier) > 5):  # forces trail poses, as live
                if (shown := earlier.pop(0)).status != PoseStatus.END:
                    header, row = ROS.header(shown.stamp, WORLD), shown.sequence
                    self._forces.publish(ROS.contact_forces(header, result.forces, row, stream=now, sequence=row))


def _warm_up() -> None:
    for task in all_tasks():
        predict(task)


def main() -> None:
    run(MotionPrediction, executor=SingleThreadedExecutor)
