//! What the routes share: a query's config, and the forms of an answer.

use axum::extract::{FromRequestParts, Query};
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use stepwatch_app::json::pages::Written;
use stepwatch_model::Labels;
use stepwatch_report::dashboard::GraphSize;
use utoipa::openapi::path::{Parameter, ParameterBuilder, ParameterIn, ParameterStyle};
use utoipa::openapi::schema::{AdditionalProperties, ObjectBuilder};
use utoipa::{IntoParams, ToSchema};

use crate::ApiError;

pub(super) type Answer = Result<Response, ApiError>;

pub(super) fn json(Written(bytes): Written) -> Response {
    ([(CONTENT_TYPE, "application/json")], bytes).into_response()
}

/// It changes as points come, and a forge's image proxy should not keep it.
pub(super) fn svg(graph: String) -> Response {
    ([(CONTENT_TYPE, "image/svg+xml"), (CACHE_CONTROL, "private, no-cache")], graph).into_response()
}

/// The parameters `config.KEY=VALUE`.
pub(super) struct Config(pub Labels);

impl<S: Sync> FromRequestParts<S> for Config {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, ApiError> {
        let pairs = Query::<Vec<(String, String)>>::try_from_uri(&parts.uri);
        let pairs = pairs.map_err(|error| ApiError::bad_request(error.body_text()))?.0.into_iter();
        Ok(Self(
            pairs.filter_map(|(key, value)| Some((key.strip_prefix("config.")?.into(), value))).collect(),
        ))
    }
}

impl IntoParams for Config {
    fn into_params(_: impl Fn() -> Option<ParameterIn>) -> Vec<Parameter> {
        let any_names =
            ObjectBuilder::new().additional_properties(Some(AdditionalProperties::FreeForm(true)));
        let parameter = ParameterBuilder::new()
            .name("config")
            .parameter_in(ParameterIn::Query)
            .description(Some("Any number of `config.KEY=VALUE`, all of which a config must have."))
            .style(Some(ParameterStyle::Form))
            .explode(Some(true))
            .schema(Some(any_names));
        vec![parameter.build()]
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Text {
    /// Words that must all be found. A word after `-` must not be.
    pub q: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
pub(super) struct Picture {
    /// A small graph has no axes and no text.
    #[param(inline)]
    size: Option<Size>,
}

#[derive(Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Size {
    Full,
    Small,
}

impl Picture {
    pub fn size(&self) -> GraphSize {
        if let Some(Size::Small) = self.size { GraphSize::Thumbnail } else { GraphSize::Full }
    }
}
