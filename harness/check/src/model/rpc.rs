//! The protocol's methods, and the ways to disturb one.

use std::fmt;
use std::time::Duration;

macro_rules! rpcs {
    ($($name:ident)*) => {
        /// A method of the provider service, by its name in protocol 6.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Rpc {
            $($name,)*
        }

        impl Rpc {
            pub const ALL: &[Self] = &[$(Self::$name,)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }
        }
    };
}

rpcs! {
    GetMetadata GetProviderSchema GetResourceIdentitySchemas GetFunctions
    ValidateProviderConfig ConfigureProvider StopProvider
    ValidateResourceConfig UpgradeResourceState UpgradeResourceIdentity ReadResource
    PlanResourceChange ApplyResourceChange ImportResourceState MoveResourceState
    GenerateResourceConfig
    ValidateDataResourceConfig ReadDataSource
    ValidateEphemeralResourceConfig OpenEphemeralResource RenewEphemeralResource
    CloseEphemeralResource
    CallFunction
    ValidateListResourceConfig ListResource
    ValidateActionConfig PlanAction InvokeAction
    ValidateStateStoreConfig ConfigureStateStore ReadStateBytes WriteStateBytes
    LockState UnlockState GetStates DeleteState
}

impl Rpc {
    /// Whether the call is meant to read or change real things. `--no-apply` sends none of these.
    pub fn has_effects(self) -> bool {
        matches!(
            self,
            Self::ReadResource
                | Self::ApplyResourceChange
                | Self::ImportResourceState
                | Self::ReadDataSource
                | Self::OpenEphemeralResource
                | Self::RenewEphemeralResource
                | Self::CloseEphemeralResource
                | Self::ListResource
                | Self::InvokeAction
                | Self::ReadStateBytes
                | Self::WriteStateBytes
                | Self::LockState
                | Self::UnlockState
                | Self::GetStates
                | Self::DeleteState
        )
    }
}

impl fmt::Display for Rpc {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// What is done to a provider while a call runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interruption {
    /// The StopProvider call, as on Ctrl-C.
    Stop,
    /// The call's gRPC stream is cancelled.
    Cancel,
    /// SIGINT and then Stop: on Ctrl-C a terminal signals core's children too.
    Sigint,
    /// The connection is dropped and made anew.
    Disconnect,
    /// go-plugin's Shutdown call.
    Shutdown,
    /// SIGKILL.
    Kill,
}

impl Interruption {
    pub const ALL: [Self; 6] =
        [Self::Stop, Self::Cancel, Self::Sigint, Self::Disconnect, Self::Shutdown, Self::Kill];

    pub fn name(self) -> &'static str {
        match self {
            Self::Stop => "stop",
            Self::Cancel => "cancel",
            Self::Sigint => "sigint",
            Self::Disconnect => "disconnect",
            Self::Shutdown => "shutdown",
            Self::Kill => "kill",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Interrupt {
    pub during: Rpc,
    /// Which of the step's calls of that kind, from 1, in the order in which they start.
    pub nth: usize,
    pub by: Interruption,
    /// How long the call runs first: by default until its API holds a request or the provider
    /// sleeps. A call that returns sooner is interrupted right after.
    pub after: Option<Duration>,
}

impl Interrupt {
    /// A reproducer shows `after`, so it is cut to milliseconds.
    pub fn stop(during: Rpc, nth: usize, after: Duration) -> Self {
        let after = Some(Duration::new(after.as_secs(), after.subsec_millis() * 1_000_000));
        Self { during, nth, by: Interruption::Stop, after }
    }
}
