/** The library API. Each operation takes options, returns plain data, and throws `ContextsError`. */
export type { AuditResult } from "../schema/generated/output/audit.js";
export type { ChangesResult, ItemChange } from "../schema/generated/output/changes.js";
export type { CheckResult } from "../schema/generated/output/check.js";
export type { CodeownersResult } from "../schema/generated/output/codeowners.js";
export type { ContextResult, NodeSkill } from "../schema/generated/output/context.js";
export type { Contract, ContractResult } from "../schema/generated/output/contract.js";
export type { DiffResult } from "../schema/generated/output/diff.js";
export type { DoctorResult, Repair } from "../schema/generated/output/doctor.js";
export type { HookResult, Vendor } from "../schema/generated/output/hook.js";
export type { ImportResult } from "../schema/generated/output/import.js";
export type { InboxAction, InboxItem, InboxStatus } from "../schema/generated/output/inbox.js";
export type { InitResult } from "../schema/generated/output/init.js";
export type { ListResult } from "../schema/generated/output/list.js";
export type { OfferResult } from "../schema/generated/output/offer.js";
export type { ProposeResult } from "../schema/generated/output/propose.js";
export type { PublishResult } from "../schema/generated/output/publish.js";
export type { ReviewResult } from "../schema/generated/output/review.js";
export type { RunView } from "../schema/generated/output/run.js";
export type {
  LogText,
  RunCancellation,
  RunExplanation,
  RunLogs,
  RunSummary,
  RunsCleaning,
  RunsList,
} from "../schema/generated/output/runs.js";
export type { ShipResult } from "../schema/generated/output/ship.js";
export type { StatusResult } from "../schema/generated/output/status.js";
export type { StoreEntry, StoreResult } from "../schema/generated/output/store.js";
export type { TaskChange, TaskList, TaskView } from "../schema/generated/output/task.js";
export type { TreeResult } from "../schema/generated/output/tree.js";
export type { Fix, VerifyResult } from "../schema/generated/output/verify.js";
export type { WhyResult } from "../schema/generated/output/why.js";
export type { Finding, ItemState, ItemSummary } from "../schema/generated/output.js";
export type { PlannerQuestion } from "../schema/generated/planner-answer.js";
export type { Need } from "../schema/generated/run.js";
export type { Bump } from "./authoring/publish/plan.js";
export { ContextsError, type ErrorCode, type Problem } from "./base/error.js";
export type { Progress, Session } from "./base/session.js";
export type { Tool, Wiring } from "./contracts/setup/types.js";
export type { ItemKind } from "./formats/items/item-id.js";
export type { FleetResult, Report } from "./install/fleet/run-in-repos.js";
export type { LoadedPart } from "./install/loading/part.js";
export type { AddOptions, Choices } from "./install/pipeline/add.js";
export { isClean } from "./install/pipeline/drift.js";
export type { ItemChoices } from "./install/pipeline/item-choices.js";
export type { ApprovalOptions, ChangeOptions, HeldItem } from "./install/pipeline/plan.js";
export type { StatusOptions } from "./install/pipeline/status.js";
export type { UpdateOptions } from "./install/pipeline/update.js";
export { add } from "./ops/add.js";
export { type ApproveResult, approve } from "./ops/approve.js";
export { type AuditOptions, audit } from "./ops/audit.js";
export { type CheckOptions, check } from "./ops/check.js";
export { type CheckPathsOptions, type CheckPathsResult, checkPaths, type PathVerdict } from "./ops/check-paths.js";
export { type CodeownersOptions, codeowners } from "./ops/codeowners.js";
export { type ContextOptions, context } from "./ops/context.js";
export { type ContractOptions, contract } from "./ops/contract.js";
export { type DiffOptions, diff } from "./ops/diff.js";
export { type DoctorOptions, doctor } from "./ops/doctor.js";
export { drift } from "./ops/drift.js";
export { addAll } from "./ops/fleet/add.js";
export { installAll } from "./ops/fleet/install.js";
export { type Standing, standings } from "./ops/fleet/standings.js";
export { statusAll } from "./ops/fleet/status.js";
export { syncAll } from "./ops/fleet/sync.js";
export { type UpdateAllOptions, updateAll } from "./ops/fleet/update.js";
export { type HookOptions, hook } from "./ops/hook.js";
export { type ImportOptions, importInstructions } from "./ops/import.js";
export { inboxRun } from "./ops/inbox/run.js";
export { inboxPause, inboxResume, inboxStatus, type PauseOptions } from "./ops/inbox/status.js";
export { type InitOptions, init } from "./ops/init.js";
export { install } from "./ops/install.js";
export { list } from "./ops/list.js";
export { type ListOfferOptions, listOffer } from "./ops/list-offer.js";
export { type LoadedTextOptions, type LoadedTextResult, loadedText } from "./ops/loaded-text.js";
export { type PlanOptions, type PlanResult, plan } from "./ops/plan.js";
export { type ProposeOptions, propose } from "./ops/propose.js";
export { type PublishOptions, publish } from "./ops/publish.js";
export { type ReadNodeOptions, type ReadNodeResult, readNode } from "./ops/read-node.js";
export {
  type CompareTagOptions,
  type Comparison,
  compareTag,
  previewSync,
  readTarget,
  type TargetOptions,
  type TargetResult,
} from "./ops/read-target.js";
export { type RemoveOptions, remove } from "./ops/remove.js";
export { reset } from "./ops/reset.js";
export { type ReviewOptions, review } from "./ops/review.js";
export { type RunOptions, run } from "./ops/run.js";
export { type CancelOptions, runsCancel } from "./ops/runs/cancel.js";
export { type CleanOptions, runsClean } from "./ops/runs/clean.js";
export { type RunDetail, runsDetail } from "./ops/runs/detail.js";
export { runsList } from "./ops/runs/list.js";
export { runsLogs } from "./ops/runs/logs.js";
export { type RunReport, runsReport } from "./ops/runs/report.js";
export { runsShow } from "./ops/runs/show.js";
export { runsWhy } from "./ops/runs/why.js";
export { type SearchOptions, type SearchResult, search } from "./ops/search.js";
export { type SetupOptions, setup, wiring } from "./ops/setup.js";
export { type ShipOptions, ship } from "./ops/ship.js";
export { status } from "./ops/status.js";
export { type Pruned, type PruneOptions, storePath, storePrune, storeVerify, type Verified } from "./ops/store.js";
export { sync } from "./ops/sync.js";
export { type TargetSummary, type TargetsOptions, type TargetsResult, targets } from "./ops/targets.js";
export { type TaskCompleteOptions, taskComplete } from "./ops/task/complete.js";
export { type TaskDropOptions, taskDrop } from "./ops/task/drop.js";
export { taskList } from "./ops/task/list.js";
export { type TaskRestartOptions, taskRestart } from "./ops/task/restart.js";
export { type TaskStartOptions, taskStart } from "./ops/task/start.js";
export { type TreeOptions, tree } from "./ops/tree.js";
export { update } from "./ops/update.js";
export { type UserLevel, userLevel } from "./ops/user-level.js";
export { type VerifyOptions, verify } from "./ops/verify.js";
export { type WhyOptions, why } from "./ops/why.js";
export type {
  ApproveOptions,
  InboxRunOptions,
  LogsOptions,
  OneRunOptions,
  PartOptions,
} from "./work/execution/options.js";
