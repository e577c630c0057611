//! What travels between the bridge, pages and cockpits. `web/protocol/index.ts` is generated from these types.

mod agent_rest;
mod agent_session;
mod browser;
mod cockpit;
pub mod compat;
mod context;
mod conversation;
mod dead_end;
mod expectation;
mod foreign_frame;
mod image;
mod input;
mod message;
mod page;
mod page_call;
mod question;
mod relay;
mod rest;
mod server_output;
mod source;
mod step_row;
mod tab_copy;
mod timeline;

pub use agent_rest::*;
pub use agent_session::*;
pub use browser::*;
pub use cockpit::*;
pub use context::*;
pub use conversation::*;
pub use dead_end::*;
pub use expectation::*;
pub use foreign_frame::*;
pub use image::*;
pub use input::*;
pub use message::*;
pub use page::*;
pub use page_call::*;
pub use question::*;
pub use relay::*;
pub use rest::*;
pub use server_output::*;
pub use source::*;
pub use step_row::*;
pub use tab_copy::*;
pub use timeline::*;
use ts_rs::{Config, TS};

pub fn typescript() -> String {
    let config = Config::new().with_large_int("number");
    macro_rules! declare {
        ($($name:ty),* $(,)?) => { [$(format!("export {}\n", <$name>::decl(&config))),*].join("\n") };
    }
    let declarations = declare![
        serde_json::Value,
        crate::fault::Kind,
        crate::project::Project,
        Status,
        Sender,
        MessageKind,
        Message,
        Attachment,
        Attached,
        Image,
        NewImage,
        StoredImage,
        AttachedImage,
        SentImage,
        PageArea,
        Rect,
        Source,
        LineKind,
        FileLine,
        Markup,
        MarkupNode,
        Picked,
        PageError,
        MessageContext,
        ContextRequest,
        ContextPreview,
        ContextChoice,
        Fingerprint,
        Device,
        PageFacts,
        PageEntry,
        Dropped,
        NavigationRow,
        LogRow,
        RequestKind,
        RequestRow,
        BodyExcerpt,
        FrameRow,
        StepRow,
        Notice,
        Claim,
        FromPage,
        ToPage,
        Modifiers,
        MouseButton,
        MouseAction,
        RealInput,
        BrowserRequest,
        BegunStep,
        PictureArea,
        FromDriven,
        ToDriven,
        Action,
        Target,
        Step,
        PageRequest,
        PageResponse,
        FlushRequest,
        InFrameRequest,
        FrameWatch,
        FrameTask,
        FrameRefusal,
        InFrameAnswer,
        FrameClosure,
        DialogsRequest,
        PickRequest,
        PickerMode,
        Pin,
        Pointed,
        SnapshotRequest,
        InspectRequest,
        Inspection,
        ActRequest,
        ActResult,
        StepFailure,
        Replay,
        ExpectedState,
        ExecRequest,
        MapStackRequest,
        CompareEditsRequest,
        EditedFile,
        EditState,
        RelocateRequest,
        FillFormRequest,
        FormEntry,
        PageText,
        SourceLines,
        OpenDialogs,
        OpenDialog,
        DialogField,
        FormResult,
        Capability,
        Card,
        AskedCall,
        AskedAction,
        AskedPath,
        PathCaution,
        CardAnswer,
        Clock,
        Question,
        HeldCall,
        Reply,
        ShotOptions,
        Shot,
        ToolKind,
        ToolStatus,
        FileEdit,
        PlanStatus,
        PlanStep,
        ContextUsage,
        Cost,
        SlashCommand,
        SettingCategory,
        AgentSetting,
        SettingChoice,
        AgentAvailability,
        AgentFailureKind,
        AgentFailure,
        ConversationState,
        PageToolsState,
        ChosenAgent,
        ConversationView,
        TurnOutcome,
        Turn,
        TurnEdit,
        TurnCall,
        TurnContent,
        TurnItem,
        TurnAppend,
        TurnUpdate,
        StoredTurn,
        TurnList,
        ConversationViews,
        ConversationSummary,
        ConversationList,
        OfferedAgent,
        AgentOffer,
        AgentChosen,
        SentAgain,
        AgentKind,
        AgentView,
        PageView,
        BrowserTab,
        TabPicture,
        ReadTabRequest,
        TabState,
        CookieFolders,
        Restored,
        Route,
        Routes,
        Site,
        SignIn,
        SharedValue,
        FromCockpit,
        ToCockpit,
        HistoryPage,
        MessageCopies,
        OneMessage,
        ConnectInfo,
        SignInList,
        SignInCode,
        SignedIn,
        PairingStarted,
        PairingState,
    ];
    format!(
        "// Generated from src/protocol and src/tools/commands.rs by scripts/generate. Do not edit.\n\n{declarations}"
    )
}
